#pragma once

#include <algorithm>
#include <array>
#include <numeric>

#include "io/read/assembly.hpp"

// What an `Assembly` sorts, and how equal ones become one entry.
namespace krein::io {

/// An entry in the row where it will be stored. `tagged` is twice its column, plus 1 if it was listed transposed.
struct PlainArc {
  static constexpr bool kWeighted = false;
  Node row;
  Node tagged;
};
struct ValuedArc {
  static constexpr bool kWeighted = true;
  Node row;
  Node tagged;
  float weight;
};

struct TimedArc {
  static constexpr bool kWeighted = true;
  Node row;
  Node tagged;
  float weight;
  float age;
};

template <class Arc>
constexpr bool kTimed = std::is_same_v<Arc, TimedArc>;

/// The weight of the arcs of one entry. They are summed in sorted order, which no number of ranks changes.
template <class Arc>
float merged_weight(std::span<Arc> arcs, bool are_observations) {
  if (arcs.size() == 1) return arcs[0].weight;
  std::ranges::sort(arcs, {}, &Arc::weight);
  std::array<double, 2> sums{};
  std::array<double, 2> counts{};
  for (const Arc& arc : arcs) {
    sums[arc.tagged % 2] += arc.weight;
    counts[arc.tagged % 2] += arc.weight != 0 || are_observations ? 1 : 0;
  }
  const double directions = counts[0] > 0 && counts[1] > 0 ? 2 : 1;
  return static_cast<float>((sums[0] + sums[1]) / (are_observations ? counts[0] + counts[1] : directions));
}

/// One thread's rows, and its counts.
template <class Arc>
struct Merger {
  SparseRows rows;
  Buffer<float> ages;
  Buffer<float> first_ages;
  EdgeCounts counts;

  /// `arcs` are sorted, and lie in `range`.
  void merge(std::span<Arc> arcs, Range range, const MergeRules& rules) {
    rows.offsets.assign(range.size() + 1, 0);
    rows.columns.resize(arcs.size());
    rows.values.resize(Arc::kWeighted ? arcs.size() : 0);
    ages.clear();
    first_ages.clear();
    Index kept = 0;
    for (size_t first = 0, end = 0; first < arcs.size(); first = end) {
      const Node row = arcs[first].row;
      const Node column = arcs[first].tagged / 2;
      for (end = first + 1; end < arcs.size() && arcs[end].tagged / 2 == column && arcs[end].row == row;) ++end;
      const Index once = !rules.mirror || row <= column ? 1 : 0;
      if (end - first > 1) {
        const Index both = arcs[first].tagged != arcs[end - 1].tagged ? 1 : 0;
        counts.both_directions += once * both;
        counts.repeats += once * (static_cast<Index>(end - first) - 1 - both);
      }
      if constexpr (Arc::kWeighted) {
        rows.values[kept] = merged_weight(arcs.subspan(first, end - first), rules.are_observations) + 0.0F;
        if (rows.values[kept] == 0 && !rules.are_observations) {
          counts.zeros += once;
          continue;
        }
      }
      if (row == column && rules.drop_diagonal) {
        ++counts.self_loops;
        continue;
      }
      if constexpr (kTimed<Arc>) {
        const auto [last, earliest] = std::ranges::minmax(arcs.subspan(first, end - first), {}, &Arc::age);
        ages.push_back(last.age);
        first_ages.push_back(earliest.age);
      }
      counts.kept += once;
      rows.columns[kept++] = column;
      ++rows.offsets[row - range.begin + 1];
    }
    std::inclusive_scan(rows.offsets.begin(), rows.offsets.end(), rows.offsets.begin());
  }
};

}  // namespace krein::io
