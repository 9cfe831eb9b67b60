#pragma once

#include <memory>

#include "comm/exchange.hpp"
#include "core/parallel.hpp"
#include "graph/dataset.hpp"

namespace krein {

/// Which rows of some weights a step touches on any rank: the columns of sparse features, or relations. It is empty
/// again after each `announce`, and keeps its memory.
class ColumnSet {
 public:
  explicit ColumnSet(const Comm& comm) : union_(std::make_unique<Exchange>(comm)) {}

  /// On all threads. Until `announce`, all columns lie below the same `width`.
  void add(Index width, std::span<const Node> columns);
  /// The same as one thread's share of some work.
  void add(Index width, std::span<const Node> columns, int thread);
  /// Starts telling the other ranks. Collective.
  void announce(Index width);
  /// Waits for those that any rank added; ascending, and valid until the next call.
  std::span<const Node> list();

 private:
  PerThread<Buffer<std::uint64_t>> marks_;
  std::unique_ptr<Exchange> union_;
  Buffer<Index> word_offsets_;  ///< of each 64 columns among the listed
  Buffer<Node> listed_;
};

/// The columns that any node up to this role has, ascending; all of them for dense features. Collective.
Buffer<Node> used_columns(const Comm& comm, const Features& features, std::span<const Role> roles, Role last);

/// Whether the features say nothing about this row's node.
inline bool lacks_features(const Features& features, Index row) {
  return features.lacks(row) || (features.is_sparse && features.sparse.degree(row) == 0);
}

}  // namespace krein
