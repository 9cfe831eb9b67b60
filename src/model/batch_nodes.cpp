#include "model/batch_nodes.hpp"

#include "core/parallel.hpp"
#include "kernel/vector.hpp"

namespace krein {

void BatchNodes::collect(std::span<const Node> slots) {
  slots_ = slots;
  nodes_.reset(std::ssize(slots));
  for (Index i = 0; i < std::ssize(slots); ++i) nodes_.add(shape_.node_of(slots[i]), i);
  route_.plan(size(), [&](Index group) { return partition_.owner(nodes_.key(group)); });
  route_.send([&](Index group) { return nodes_.key(group); }, asked_);
}

void BatchNodes::fetch(const SparseRows& own, SparseRows& fetched) {
  const Index first = partition_.owned().begin;
  served_sparse_.clear();
  for (const Node node : asked_) served_sparse_.append_row_of(own, node - first);
  route_.reply_rows(served_sparse_, fetched);
}

void BatchNodes::fetch(View<const float> own, Matrix<float>& fetched) {
  const Index first = partition_.owned().begin;
  served_dense_.resize(std::ssize(asked_), own.cols);
  parallel_for(std::ssize(asked_),
               [&](Index i, int /*thread*/) { copy_row(own.row(asked_[i] - first), &served_dense_(i, 0)); });
  fetched.resize(size(), own.cols);
  route_.reply_rows<float>(served_dense_, fetched);
}

void BatchNodes::point(View<const float> outputs, std::span<const float*> rows) const {
  for (Index group = 0; group < size(); ++group) {
    nodes_.each_member(
        group, [&](Index i) { rows[i] = &outputs(route_.place(group), shape_.side_of(slots_[i]) * shape_.width); });
  }
}

void BatchNodes::sum(View<const float> d_rows, Matrix<float>& d_outputs) const {
  d_outputs.resize(size(), shape_.columns());
  parallel_for(size(), [&](Index group, int /*thread*/) {
    const kernel::Out both_sides = d_outputs.row(route_.place(group));
    std::ranges::fill(both_sides, 0.0F);
    nodes_.each_member(group, [&](Index i) {
      const kernel::Out side = both_sides.subspan(shape_.side_of(slots_[i]) * shape_.width, shape_.width);
      kernel::blend(side, 1, side, 1, d_rows.row(i));
    });
  });
}

}  // namespace krein
