#pragma once

#include <algorithm>
#include <vector>

#include "core/types.hpp"

namespace krein {

/// Nodes are numbered type by type, so each type is a range of numbers, with an id space of its own. A plain graph has
/// one type, and a bipartite graph two: its sources and then its targets.
class NodeTypes {
 public:
  NodeTypes() = default;
  /// `borders` are the first nodes of all types but the first, ascending.
  explicit NodeTypes(std::vector<Index> borders) : borders_(std::move(borders)) {}
  /// As files store it: where the targets start, or 0 for one type.
  static NodeTypes with_first_target(Index node) { return node > 0 ? NodeTypes({node}) : NodeTypes(); }

  int count() const { return static_cast<int>(borders_.size()) + 1; }
  int of(Index node) const { return static_cast<int>(std::ranges::upper_bound(borders_, node) - borders_.begin()); }
  Index first(int type) const { return type == 0 ? 0 : borders_[type - 1]; }
  /// The type that edges of this type's nodes lead to.
  int partner(int type) const { return count() - 1 - type; }

 private:
  std::vector<Index> borders_;
};

}  // namespace krein
