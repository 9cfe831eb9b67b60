#include "graph/merge.hpp"

#include <utility>

namespace krein {

void make_room(SparseRows& rows, const SparseRows& added) {
  rows.columns.reserve(rows.entries() + added.entries());
  rows.values.reserve(rows.values.size() + added.values.size());
}

/// From the last entry to the first, so that it needs no second copy of the rows.
void merge_into(SparseRows& rows, const SparseRows& added) {
  make_room(rows, added);
  rows.values.resize(rows.values.size() + added.values.size());
  rows.columns.resize(rows.entries() + added.entries());
  for (Index row = rows.rows() - 1; row >= 0; --row) {
    Range own = rows.range(row);
    Range other = added.range(row);
    rows.offsets[row + 1] += other.end;
    for (Index to = rows.offsets[row + 1] - 1; own.size() + other.size() > 0; --to) {
      const bool is_own =
          other.size() == 0 || (own.size() > 0 && rows.columns[own.end - 1] > added.columns[other.end - 1]);
      const SparseRows& from = is_own ? rows : added;
      const Index entry = is_own ? --own.end : --other.end;
      rows.columns[to] = from.columns[entry];
      if (!rows.values.empty()) rows.values[to] = from.values[entry];
    }
  }
}

SparseRows merge_edges(const SparseRows& first, const SparseRows& second) {
  SparseRows merged = first;
  merge_into(merged, second);
  return merged;
}

SparseRows merge_triples(const SparseRows& first, const SparseRows& second) {
  if (second.rows() == 0) return first;
  if (first.rows() == 0) return second;
  const auto key = [](const SparseRows& of, Index entry) { return std::pair(of.values[entry], of.columns[entry]); };
  SparseRows merged;
  merged.columns.reserve(first.entries() + second.entries());
  merged.values.reserve(first.entries() + second.entries());
  for (Index row = 0; row < first.rows(); ++row) {
    auto [a, a_end] = first.range(row);
    for (auto [b, b_end] = second.range(row); b < b_end; ++b) {
      for (; a < a_end && key(first, a) <= key(second, b); ++a) {
        if (key(first, a) != key(second, b)) merged.add_entry_of(first, a);
      }
      merged.add_entry_of(second, b);
    }
    while (a < a_end) merged.add_entry_of(first, a++);
    merged.end_row();
  }
  return merged;
}

}  // namespace krein
