#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>

#include "core/buffer.hpp"
#include "core/types.hpp"

namespace krein {

/// Compressed sparse rows: adjacency, sparse features, labels and listed pairs.
struct SparseRows {
  Buffer<Index> offsets = {0};  ///< rows + 1
  Buffer<Node> columns;
  Buffer<float> values;  ///< one for each column, or none when all are 1

  Index rows() const { return std::ssize(offsets) - 1; }
  Index entries() const { return offsets.back(); }
  Range range(Index row) const { return {offsets[row], offsets[row + 1]}; }
  Index degree(Index row) const { return range(row).size(); }
  std::span<const Node> row(Index row) const { return std::span(columns).subspan(offsets[row], degree(row)); }
  float value(Index entry) const { return values.empty() ? 1.0F : values[entry]; }

  double row_sum(Index row) const {
    if (values.empty()) return static_cast<double>(degree(row));
    double sum = 0;
    for (Index entry = offsets[row]; entry < offsets[row + 1]; ++entry) sum += values[entry];
    return sum;
  }

  /// For the entries that the offsets count, which are then to be written. What is refilled in every step gets some to
  /// spare, so that a slightly larger step does not move it to new pages.
  void make_room(bool has_values) {
    const auto fit = [](auto& buffer, Index count) {
      buffer.clear();
      if (std::cmp_less(buffer.capacity(), count)) buffer.reserve(count + (count / 8));
      buffer.resize(count);
    };
    fit(columns, entries());
    fit(values, has_values ? entries() : 0);
  }

  /// Rows are built by adding entries, all with a value or all without, and then ending the row.
  void add(Node column) { columns.push_back(column); }
  void add(Node column, float value) {
    columns.push_back(column);
    values.push_back(value);
  }
  void add_entry_of(const SparseRows& source, Index entry) {
    columns.push_back(source.columns[entry]);
    if (!source.values.empty()) values.push_back(source.values[entry]);
  }
  void end_row() { offsets.push_back(std::ssize(columns)); }

  /// Ends a row without values as a set: ascending and distinct.
  void end_row_sorted() {
    std::sort(columns.begin() + entries(), columns.end());
    columns.erase(std::unique(columns.begin() + entries(), columns.end()), columns.end());
    end_row();
  }

  void append_row_of(const SparseRows& source, Index row) {
    const Index count = source.degree(row);
    // `insert` would copy one number at a time, since a `Buffer` has an allocator of its own.
    const auto append = [&](auto& to, const auto& from) {
      to.resize(to.size() + count);
      std::copy_n(from.data() + source.offsets[row], count, to.data() + to.size() - count);
    };
    append(columns, source.columns);
    if (!source.values.empty()) append(values, source.values);
    end_row();
  }

  /// Drops, in place, the entries for which `keeps(entry)` is false. It is asked about each in order.
  template <class Keeps>
  void keep_entries(const Keeps& keeps) {
    Index kept = 0;
    for (Index row = 0, entry = 0; row < rows(); offsets[++row] = kept) {
      for (; entry < offsets[row + 1]; ++entry) {
        if (!keeps(entry)) continue;
        if (!values.empty()) values[kept] = values[entry];
        columns[kept++] = columns[entry];
      }
    }
    columns.resize(kept);
    if (!values.empty()) values.resize(kept);
  }

  void clear() {
    offsets.assign(1, 0);
    columns.clear();
    values.clear();
  }
};

/// Whether an ascending row has this column: a binary search without branches, which would be guessed wrong.
inline bool holds(std::span<const Node> row, Node column) {
  if (row.empty()) return false;
  const Node* at = row.data();
  for (size_t left = row.size(); left > 1; left -= left / 2)
    at += (left / 2) * static_cast<size_t>(at[left / 2] <= column);
  return *at == column;
}

/// Many short strings in two arrays.
struct Strings {
  Buffer<Index> offsets = {0};
  Buffer<char> bytes;

  Index size() const { return std::ssize(offsets) - 1; }
  std::string_view operator[](Index i) const { return {bytes.data() + offsets[i], bytes.data() + offsets[i + 1]}; }

  void push_back(std::string_view text) {
    bytes.resize(bytes.size() + text.size());
    text.copy(bytes.data() + bytes.size() - text.size(), text.size());
    offsets.push_back(std::ssize(bytes));
  }

  void append_row_of(const Strings& source, Index i) { push_back(source[i]); }

  void clear() {
    offsets.assign(1, 0);
    bytes.clear();
  }
};

}  // namespace krein
