#pragma once

#include "graph/dataset.hpp"

namespace krein {

/// A set of the columns of sparse features, which all ranks add to. It keeps its memory.
class ColumnSet {
 public:
  void reset(Index columns) { marks_.assign(divide_up(columns, 64), 0); }
  void add(std::span<const Node> columns);

  /// Those that any rank added, ascending. Collective.
  void list(const Comm& comm, Buffer<Node>& columns);

 private:
  Buffer<Index> marks_;
};

/// The columns that any node up to this role has, ascending; all of them for dense features. Collective.
Buffer<Node> used_columns(const Comm& comm, const Features& features, std::span<const Role> roles, Role last);

/// Whether the features say nothing about this row's node.
inline bool lacks_features(const Features& features, Index row) {
  return features.lacks(row) || (features.is_sparse && features.sparse.degree(row) == 0);
}

}  // namespace krein
