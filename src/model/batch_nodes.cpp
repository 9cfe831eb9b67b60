#include "model/batch_nodes.hpp"

#include "core/parallel.hpp"
#include "kernel/vector.hpp"

namespace krein {

void BatchNodes::collect(std::span<const Node> slots) {
  slots_ = slots;
  nodes_.reset(std::ssize(slots));
  for (Index i = 0; i < std::ssize(slots); ++i) nodes_.add(shape_.node_of(slots[i]), i);
  fetch_.want(size(), [&](Index group) { return nodes_.key(group); });
}

void BatchNodes::fetch(View<const float> own, Matrix<float>& fetched) {
  fetched.resize(size(), own.cols);
  fetch_.rows<float>(own, fetched);
}

void BatchNodes::point(View<const float> outputs, std::span<const float*> rows) const {
  for (Index group = 0; group < size(); ++group) {
    nodes_.each_member(
        group, [&](Index i) { rows[i] = &outputs(fetch_.place(group), shape_.side_of(slots_[i]) * shape_.width); });
  }
}

void BatchNodes::sum(View<const float> d_rows, Matrix<float>& d_outputs) const {
  d_outputs.resize(size(), shape_.columns());
  parallel_for(size(), [&](Index group, int /*thread*/) {
    const kernel::Out both_sides = d_outputs.row(fetch_.place(group));
    std::ranges::fill(both_sides, 0.0F);
    nodes_.each_member(group, [&](Index i) {
      const kernel::Out side = both_sides.subspan(shape_.side_of(slots_[i]) * shape_.width, shape_.width);
      kernel::blend(side, 1, side, 1, d_rows.row(i));
    });
  });
}

}  // namespace krein
