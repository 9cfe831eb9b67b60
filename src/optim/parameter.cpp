#include "optim/parameter.hpp"

#include "core/parallel.hpp"

namespace krein {
namespace {

/// The rows of a tile, or the touched ones, lie apart, where the processor does not foresee them.
constexpr Index kNumbersAhead = 512;

kernel::AdamStep adam_step(const Update& update) {
  return kernel::AdamStep::at(update.step, update.rate, update.weight_decay);
}

}  // namespace

Parameter::Parameter(const Comm& comm, std::string name, Matrix<float> initial)
    : comm_(comm),
      name_(std::move(name)),
      value_(std::move(initial)),
      slices_(Partition::even(comm, value_.rows)),
      mean_(slices_.owned().size(), value_.cols),
      square_(mean_.rows, mean_.cols),
      offsets_(comm.size() + 1) {
  gradient_.resize(value_.rows, value_.cols);
}

void Parameter::touch(std::span<const Node> rows) {
  is_partial_ = true;
  touched_.assign(rows.begin(), rows.end());
  gradient_.resize(std::ssize(rows), value_.cols);
}

Range Parameter::reduce() {
  std::ranges::transform(slices_.starts(), offsets_.begin(), [&](Index row) {
    return value_.cols * (is_partial_ ? std::ranges::lower_bound(touched_, row) - touched_.begin() : row);
  });
  comm_.sum_slices(gradient_.flat(), offsets_);
  return {offsets_[comm_.rank()] / value_.cols, offsets_[comm_.rank() + 1] / value_.cols};
}

void Parameter::descend(kernel::AdamStep step, Range rows, Range cols, View<const float> tile) const {
  const auto state_of = [&](Index at) {
    const Index own = row_of(at) - slices_.owned().begin;
    return kernel::AdamState{&mean_(own, cols.begin), &square_(own, cols.begin), &value_(row_of(at), cols.begin)};
  };
  const Index ahead = divide_up(kNumbersAhead, cols.size());
  for (Index at = rows.begin; at < rows.end; ++at) {
    const bool has_next = at + ahead < gradient_.rows && slices_.owned().contains(row_of(at + ahead));
    kernel::adam(step, tile.row(at - rows.begin), state_of(at), state_of(has_next ? at + ahead : at));
  }
}

TakeTile Parameter::take_tiles(const Update& update) {
  has_stepped_ = comm_.is_alone();
  return [this, step = adam_step(update)](Range rows, Range cols, View<const float> tile) {
    has_stepped_ ? descend(step, rows, cols, tile) : gradient_.slice(rows).columns(cols).copy_from(tile);
  };
}

void Parameter::update(const Update& update) {
  if (std::exchange(has_stepped_, false)) return;
  const Range mine = reduce();
  parallel_ranges(mine.size(), [&, step = adam_step(update)](Range piece, int /*thread*/) {
    const Range rows = {mine.begin + piece.begin, mine.begin + piece.end};
    descend(step, rows, {0, value_.cols}, gradient_.slice(rows));
  });
  if (!comm_.is_alone()) share(mine);
}

void Parameter::share(Range mine) {
  if (!is_partial_) {
    comm_.share_slices(value_.flat(), offsets_);
    return;
  }
  for (Index at = mine.begin; at < mine.end; ++at) copy_row(value_.row(row_of(at)), &gradient_(at, 0));
  comm_.share_slices(gradient_.flat(), offsets_);
  for (Index at = 0; at < gradient_.rows; ++at) {
    if (!mine.contains(at)) copy_row(gradient_.row(at), &value_(row_of(at), 0));
  }
}

void Parameter::list_tensors(Tensors& tensors) const {
  tensors.push_back({name_, value_, true, true});
  tensors.push_back({name_ + "_mean", mean_, false, false, slices_.owned().begin});
  tensors.push_back({name_ + "_square", square_, false, false, slices_.owned().begin});
}

}  // namespace krein
