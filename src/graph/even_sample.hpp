#pragma once

#include <algorithm>
#include <span>

#include "core/types.hpp"

namespace krein {

/// Calls `visit(i)` for at most so many of a range, evenly spaced.
template <class Visit>
void each_of_sample(Range range, Index most, const Visit& visit) {
  const Index count = std::min(most, range.size());
  for (Index i = 0; i < count; ++i) visit(range.begin + (count < most ? i : i * range.size() / count));
}

/// The same with `visit(node)`.
template <class Visit>
void each_of_sample(std::span<const Node> nodes, Index most, const Visit& visit) {
  each_of_sample(Range{0, std::ssize(nodes)}, most, [&](Index i) { visit(nodes[i]); });
}

}  // namespace krein
