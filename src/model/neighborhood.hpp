#pragma once

#include "core/distinct.hpp"
#include "core/groups.hpp"
#include "core/sparse.hpp"

namespace krein {

/// Rows of a filter, each of which starts with its node's own entry, cut to `most` other entries. Those are drawn by
/// systematic sampling in proportion to their values, so that the expected row is the whole one (Madow 1949). The draw
/// depends on the key and the node alone.
void sample_neighbors(const SparseRows& whole, Index most, std::uint64_t key, SparseRows& sampled);

/// The distinct nodes that a step's rows of a filter name, and the filter's transpose, so that each node's gradient is
/// one thread's sum. All threads share the work, and it keeps its memory.
class Neighborhood {
 public:
  /// Turns the filter's columns into positions among the `sources`.
  void find(SparseRows& filter);

  std::span<const Node> sources() const { return sources_; }
  const SparseRows& by_source() const { return by_source_; }

 private:
  /// A node as one thread has met it in its rows.
  struct Met {
    Node node;     ///< and later its position
    Node entries;  ///< and later where its next one goes in its row of the transpose
  };
  struct Band {
    Groups groups;
    Buffer<Node> entries;  ///< of each
  };

  void meet(SparseRows& filter);
  void unite();
  void transpose(SparseRows& filter);

  PerThread<Band> bands_;
  std::vector<Index> first_met_;  ///< of each thread, and the total
  Buffer<Met> met_;
  Distinct distinct_;
  Buffer<Node> sources_;
  SparseRows by_source_;
};

}  // namespace krein
