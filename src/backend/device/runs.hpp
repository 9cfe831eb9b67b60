#pragma once

#include <thrust/scan.h>
#include <thrust/sort.h>

#include <algorithm>

#include "backend/device/array.hpp"
#include "core/portable.hpp"

namespace krein::device {

/// Pads a list of nodes, and sorts last.
inline constexpr Node kNone = ~Node{0};

inline void accumulate(Index* first, Index count) {
  if (count > 0) run([&] { thrust::inclusive_scan(on_card(), first, first + count, first); });
}

/// The first position in an ascending list whose number is not below `wanted`.
KREIN_PORTABLE inline Index lower_bound(const Node* list, Index begin, Index end, Node wanted) {
  while (begin < end) {
    const Index middle = (begin + end) / 2;
    if (list[middle] < wanted) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return begin;
}

/// Groups the members 0, 1, 2... by a key, with a stable sort. A sum over a run of members is then taken in their
/// order, and needs no atomics. The host does not learn how many runs there are: beyond the last they are empty.
class Runs {
 public:
  struct View {
    Index count;          ///< with the empty ones
    const Node* keys;     ///< ascending, and then kNone
    const Index* starts;  ///< of each run among the members
    const Node* members;
    const Node* run_of;  ///< each member
  };

  /// Member i has the key `keys[i] / divisor`, and there are at most `most` different ones.
  View sort(const Node* keys, Index members, Index most, Node divisor = 1) {
    const Index count = std::min(members, most);
    Node* sorted = sorted_.resize(members);
    Node* order = members_.resize(members);
    for_each(members, [=] KREIN_ON_CARD(Index i) {
      sorted[i] = keys[i] / divisor;
      order[i] = static_cast<Node>(i);
    });
    if (members > 0) run([&] { thrust::stable_sort_by_key(on_card(), sorted, sorted + members, order); });

    Index* runs = runs_.resize(members);
    for_each(members, [=] KREIN_ON_CARD(Index i) { runs[i] = i > 0 && sorted[i] != sorted[i - 1] ? 1 : 0; });
    accumulate(runs, members);

    Node* distinct = keys_.assign(count, kNone);
    Index* starts = starts_.assign(count + 1, members);
    Node* run_of = run_of_.resize(members);
    for_each(members, [=] KREIN_ON_CARD(Index i) {
      run_of[order[i]] = static_cast<Node>(runs[i]);
      if (i > 0 && sorted[i] == sorted[i - 1]) return;
      distinct[runs[i]] = sorted[i];
      starts[runs[i]] = i;
    });
    return {count, distinct, starts, order, run_of};
  }

  /// The keys, on the host and without kNone.
  std::span<const Node> staged_keys() {
    const std::span<const Node> keys = keys_.staged();
    return keys.first(lower_bound(keys.data(), 0, std::ssize(keys), kNone));
  }

 private:
  Array<Node> sorted_, members_, keys_, run_of_;
  Array<Index> runs_, starts_;
};

/// sums[r] = the sum of the rows of run r's members, for the first `count` runs.
inline void sum_runs(Runs::View runs, Index count, const float* rows, Index width, float* sums) {
  for_each(count * width, [=] KREIN_ON_CARD(Index i) {
    float sum = 0;
    for (Index at = runs.starts[i / width]; at < runs.starts[(i / width) + 1]; ++at)
      sum += rows[(runs.members[at] * width) + (i % width)];
    sums[i] = sum;
  });
}

}  // namespace krein::device
