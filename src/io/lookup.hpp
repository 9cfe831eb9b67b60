#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "core/auto.hpp"
#include "graph/dataset.hpp"

// From ids to node numbers. All calls are collective, and each rank asks about its own list.
namespace krein::io {

/// Where an id is looked for in a bipartite graph; other graphs have one side. With `kEither`, `source:ID` and
/// `target:ID` name a side, and a bare id is looked for in both.
enum class GraphSide : std::uint8_t { kSource, kTarget, kEither };

inline constexpr Node kUnknownNode = std::numeric_limits<Node>::max();
inline constexpr Node kOnBothSides = kUnknownNode - 1;

/// Each id's number, or one of the two values above.
Buffer<Node> locate(const Comm& comm, const Nodes& nodes, const Strings& ids, GraphSide side = GraphSide::kEither);

/// Each id's number. Fails on all ranks, naming `origin` and the first id that is unknown or on both sides.
Buffer<Node> require_nodes(const Comm& comm, const Nodes& nodes, const Strings& ids, std::string_view origin,
                           GraphSide side = GraphSide::kEither);

/// Up to three of the root's or the next ranks' ids, quoted for a message.
std::string examples(const Comm& comm, const Strings& ids);

/// Why `locate` gave this value in place of a number. Not collective.
std::string explain_missing(std::string_view id, Node located);

/// The side that a setting such as `data.feature_side` names. Not collective.
inline GraphSide side_named(const Auto<std::string>& name) {
  return !name.is_set() ? GraphSide::kEither : (*name == "source" ? GraphSide::kSource : GraphSide::kTarget);
}

/// Takes `source:` or `target:` off an id, and returns the side that it named. Not collective.
GraphSide strip_side(std::string_view& id);

}  // namespace krein::io
