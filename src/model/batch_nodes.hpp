#pragma once

#include "core/groups.hpp"
#include "graph/fetch.hpp"
#include "model/encoder.hpp"

namespace krein {

/// The distinct nodes of a step's slots, so that an encoder treats each once however often it was drawn. Each has a
/// place, which is its row among those that are fetched from the owners.
class BatchNodes {
 public:
  BatchNodes(const Comm& comm, const Partition& partition, OutputShape shape)
      : shape_(shape), fetch_(comm, partition) {}

  /// The slots stay in use until the next call. Collective.
  void collect(std::span<const Node> slots);

  Index size() const { return nodes_.size(); }

  /// Calls `visit(place, node)` for each.
  template <class Visit>
  void each(const Visit& visit) const {
    for (Index group = 0; group < size(); ++group) visit(fetch_.place(group), nodes_.key(group));
  }

  /// Their rows, where `own` has those of this rank's nodes. Collective.
  void fetch(const SparseRows& own, SparseRows& fetched) { fetch_.ragged(own, fetched); }
  void fetch(View<const float> own, Matrix<float>& fetched);

  /// Points each slot at its vector in `outputs`, which has a row for each place.
  void point(View<const float> outputs, std::span<const float*> rows) const;

  /// The reverse: sums the slots' gradients into a row for each place.
  void sum(View<const float> d_rows, Matrix<float>& d_outputs) const;

 private:
  OutputShape shape_;
  std::span<const Node> slots_;
  Groups nodes_;
  Fetch fetch_;
};

}  // namespace krein
