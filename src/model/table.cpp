#include "model/table.hpp"

#include <cmath>

#include "core/random.hpp"
#include "kernel/vector.hpp"

namespace krein {
namespace {

constexpr Index kRowsAhead = 8;

/// In fewer dimensions a model needs the digits, and the rows are cheap anyway.
constexpr Index kLeastRoundedWidth = 32;

}  // namespace

Table::Table(const Comm& comm, const Partition& home, OutputShape shape, Manifold manifold, Index seed, bool bf16,
             const Placement* placement)
    : placement_(placement),
      first_at_home_(home.owned().begin),
      partition_(placement != nullptr ? placement->partition() : home),
      shape_(shape),
      manifold_(manifold),
      travels_rounded_(bf16 && manifold == Manifold::kFlat && shape.width >= kLeastRoundedWidth),
      own_slots_{partition_.owned().begin * shape.sides, partition_.owned().end * shape.sides},
      memories_(home.owned().size(), shape.sides),
      route_(comm) {
  values_.resize(std::max(home.owned().size(), partition_.owned().size()), shape.columns());  // room for either
  values_.resize(home.owned().size(), shape.columns());
  // Hyperbolic points start close to the origin, where they can still pass one another (Nickel and Kiela 2017).
  const double bound = manifold == Manifold::kFlat ? 0.1 / std::sqrt(static_cast<double>(shape.width)) : 1e-3;
  parallel_ranges(values_.rows, [&](Range rows, int /*thread*/) {
    for (Index row = rows.begin; row < rows.end; ++row) {
      Random random(seed, Purpose::kInitial, first_at_home_ + row);
      for (float& value : values_.row(row)) value = random.symmetric(bound);
    }
  });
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

void Table::update(const Update& update) {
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

Matrix<float> Table::release_owned() {
  set_placed(false);
  return std::move(values_);
}

void Table::list_tensors(Tensors& tensors) {
  set_placed(false);
  tensors.push_back({"table", values_, true, false, first_at_home_});
  tensors.push_back({"table_memory", memories_, false, false, first_at_home_});
}

}  // namespace krein
