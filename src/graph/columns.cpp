#include "graph/columns.hpp"

#include <numeric>

namespace krein {

void ColumnSet::add(std::span<const Node> columns) {
  for (const Node column : columns) marks_[column / 64] |= static_cast<Index>(std::uint64_t{1} << (column % 64));
}

void ColumnSet::list(const Comm& comm, Buffer<Node>& columns) {
  comm.all_reduce(std::span(marks_), Reduce::kBitOr);
  columns.clear();
  for (size_t word = 0; word < marks_.size(); ++word) {
    for (auto bits = static_cast<std::uint64_t>(marks_[word]); bits != 0; bits &= bits - 1) {
      columns.push_back(static_cast<Node>((64 * word) + std::countr_zero(bits)));
    }
  }
}

Buffer<Node> used_columns(const Comm& comm, const Features& features, std::span<const Role> roles, Role last) {
  Buffer<Node> columns(features.is_sparse ? 0 : features.dim);
  std::iota(columns.begin(), columns.end(), 0);
  if (!features.is_sparse) return columns;
  ColumnSet used;
  used.reset(features.dim);
  for (Index row = 0; row < std::ssize(roles); ++row) {
    if (roles[row] <= last) used.add(features.sparse.row(row));
  }
  used.list(comm, columns);
  return columns;
}

}  // namespace krein
