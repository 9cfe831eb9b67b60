#include "model/table.hpp"

#include <cmath>

#include "core/random.hpp"
#include "graph/columns.hpp"
#include "graph/fetch.hpp"
#include "io/lookup.hpp"
#include "kernel/vector.hpp"

namespace krein {
namespace {

constexpr Index kRowsAhead = 8;

/// Old rows are fetched this many at a time, so that the table is not held a third time.
constexpr Index kRowsAtOnce = Index{1} << 16U;

constexpr const char* kCorrections = "own_vectors";

}  // namespace

Table::Table(const Comm& comm, EncoderSpec spec, OutputShape shape, Manifold manifold)
    : comm_(comm),
      spec_(std::move(spec)),
      shape_(shape),
      manifold_(manifold),
      travels_rounded_(spec_.bf16 && manifold == Manifold::kFlat && shape.width >= kLeastRoundedWidth),
      route_(comm) {}

void Table::add_footprint(const Workload& work, Footprint& need) const {
  const Nodes& nodes = work.dataset.nodes;
  const double owned = real(nodes.owned().size());
  const double row = Footprint::kNumber * real(shape_.columns());
  need.model += owned * (((work.keeps_best ? 2 : 1) * row) + (Footprint::kNumber * real(shape_.sides)));
  // The edges renumbered, and a strip of the table on its way out and in.
  if (work.is_placed) need.model += bytes_of(work.dataset.edges) + (owned * (Footprint::kPerSlot + (row / 4)));
  // The rows fetched and served.
  if (!comm_.is_alone()) need.batch += 2 * row * std::min(work.slots / real(shape_.sides), real(nodes.total()));
}

void Table::begin(const Dataset& dataset, const Placement* placement) {
  const Range home = dataset.nodes.owned();
  placement_ = placement;
  first_at_home_ = home.begin;
  partition_ = placement != nullptr ? placement->partition() : dataset.nodes.partition;
  own_slots_ = {partition_.owned().begin * shape_.sides, partition_.owned().end * shape_.sides};
  memories_ = Matrix<float>(home.size(), shape_.sides);
  values_.resize(std::max(home.size(), partition_.owned().size()), shape_.columns());  // room for either
  values_.resize(home.size(), shape_.columns());

  // Hyperbolic points start close to the origin, where they can still pass one another (Nickel and Kiela 2017).
  const double bound = manifold_ == Manifold::kFlat ? 0.1 / std::sqrt(real(shape_.width)) : 1e-3;
  parallel_for(values_.rows, [&](Index row, int /*thread*/) {
    Random random(spec_.seed, Purpose::kInitial, first_at_home_ + row);
    for (float& value : values_.row(row)) value = is_correction() ? 0 : random.symmetric(bound);
    if (spec_.own_vectors == OwnVectors::kWithoutFeatures && !lacks_features(dataset.features, row))
      std::ranges::fill(memories_.row(row), kFrozen);
  });
}

void Table::inherit(const Encoder& old, const Heritage& heritage) {
  const View<const float> old_rows = is_correction() ? dynamic_cast<const Table&>(old).values_ : heritage.old_outputs;
  const Index most_rows = comm_.max(values_.rows);
  for (Index first = 0; first < most_rows; first += kRowsAtOnce) {
    Buffer<Index> rows;
    Buffer<Node> wanted;
    for (Index row = first; row < std::min(values_.rows, first + kRowsAtOnce); ++row) {
      if (heritage.old_nodes[row] == io::kUnknownNode || memories_(row, 0) == kFrozen) continue;
      rows.push_back(row);
      wanted.push_back(heritage.old_nodes[row]);
    }
    const Matrix<float> fetched = fetch_rows(comm_, heritage.old_partition, old_rows, wanted);
    for (Index i = 0; i < fetched.rows; ++i) {
      copy_row(fetched.row(i), &values_(rows[i], 0));
      if (heritage.freezes) std::ranges::fill(memories_.row(rows[i]), kFrozen);
    }
  }
}

template <class Move>
void Table::exchange(View<const float> rows, View<float> arrivals, const Move& move) {
  if (!travels_rounded_) return move(rows, arrivals);
  leaving_.resize(rows.rows, rows.cols);
  arriving_.resize(arrivals.rows, arrivals.cols);
  kernel::convert(leaving_.flat(), rows.flat());
  move(View<const Bf16>(leaving_), arriving_.view());
  kernel::convert(arrivals.flat(), arriving_.flat());
}

void Table::forward(Index /*step*/, std::span<const Node> slots, std::span<const float*> rows) {
  set_placed(true);
  slots_ = slots;
  const bool owns_all = partition_.owned().size() == partition_.total();
  remote_.reset(owns_all ? 0 : std::ssize(slots));
  for (Index i = 0; i < std::ssize(slots); ++i) {
    if (own_slots_.contains(slots[i])) {
      rows[i] = own_vector(slots[i]).data();
    } else {
      remote_.add(slots[i], i);
    }
  }
  route_.plan(remote_.size(), [&](Index group) { return partition_.owner(shape_.node_of(remote_.key(group))); });
  route_.send([&](Index group) { return remote_.key(group); }, asked_);

  served_.resize(std::ssize(asked_), shape_.width);
  parallel_ranges(served_.rows, [&](Range range, int /*thread*/) {
    for (Index i = range.begin; i < range.end; ++i) {
      if (i + kRowsAhead < range.end) kernel::prefetch(own_vector(asked_[i + kRowsAhead]).data(), shape_.width);
      copy_row(own_vector(asked_[i]), &served_(i, 0));
    }
  });
  fetched_.resize(remote_.size(), shape_.width);
  exchange(served_, fetched_, [&](auto answers, auto replies) { route_.reply_rows(answers, replies); });
  for (Index group = 0; group < remote_.size(); ++group) {
    remote_.each_member(group, [&](Index i) { rows[i] = &fetched_(route_.place(group), 0); });
  }
}

void Table::sum_gradients(const Groups& groups, Index group, Scratch& scratch, std::span<float> sum) const {
  if (group + kRowsAhead < groups.size())
    kernel::prefetch(gradient_of(groups.last_member(group + kRowsAhead)), shape_.width);
  scratch.addends.clear();
  groups.each_member(group, [&](Index member) { scratch.addends.push_back(gradient_of(member)); });
  kernel::sum_rows(sum, scratch.addends);
}

void Table::backward(View<const float> d_rows) {
  d_rows_ = d_rows;
  parallel_ranges(remote_.size(), [&](Range range, int thread) {
    for (Index group = range.begin; group < range.end; ++group) {
      sum_gradients(remote_, group, scratch_[thread], fetched_.row(route_.place(group)));
    }
  });
  exchange(fetched_, served_, [&](auto gradients, auto arrivals) { route_.send_rows(gradients, arrivals); });
}

void Table::update(Index step, double rate_share) {
  const Update update{step, rate_share * spec_.rate, 0};
  own_.reset(std::ssize(slots_) + std::ssize(asked_));
  for (Index i = 0; i < std::ssize(slots_); ++i) {
    if (own_slots_.contains(slots_[i])) own_.add(slots_[i], i);
  }
  for (Index i = 0; i < std::ssize(asked_); ++i) own_.add(asked_[i], std::ssize(slots_) + i);

  parallel_ranges(own_.size(), [&](Range range, int thread) {
    Scratch& scratch = scratch_[thread];
    scratch.sum.resize(shape_.width);
    const auto memory = [&](Index group) { return memories_.data + (own_.key(group) - own_slots_.begin); };
    for (Index group = range.begin; group < range.end; ++group) {
      if (group + kRowsAhead < range.end) {
        kernel::prefetch(own_vector(own_.key(group + kRowsAhead)).data(), shape_.width);
        kernel::prefetch(memory(group + kRowsAhead), 1);
      }
      sum_gradients(own_, group, scratch, scratch.sum);
      update_row(manifold_, update, scratch.sum, *memory(group), own_vector(own_.key(group)));
    }
  });
}

void Table::set_placed(bool placed) {
  if (placement_ == nullptr || std::exchange(is_placed_, placed) == placed) return;
  for (Matrix<float>* rows : {&values_, &memories_}) placed ? placement_->place(*rows) : placement_->bring_home(*rows);
}

View<const float> Table::encode_owned() {
  set_placed(false);
  return values_;
}

void Table::list_tensors(Tensors& tensors) {
  set_placed(false);
  const std::string name = is_correction() ? kCorrections : "table";
  tensors.push_back({name, values_, true, false, first_at_home_, !is_correction()});
  tensors.push_back({name + "_memory", memories_, false, false, first_at_home_});
}

Matrix<float> Table::finish() {
  set_placed(false);
  memories_ = {};
  return is_correction() ? Matrix<float>(values_.view()) : std::move(values_);
}

void Table::save(io::Hdf5Writer& file) const {
  if (is_correction()) file.write_rows<float>(kCorrections, values_);
}

void Table::load(const io::Hdf5Reader& file, Range owned) {
  if (is_correction()) values_ = file.read_rows<float>(kCorrections, owned);
}

}  // namespace krein
