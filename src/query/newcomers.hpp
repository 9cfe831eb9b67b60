#pragma once

#include "query/input.hpp"
#include "query/served.hpp"

// Nodes that training never saw, from their features, their edges or both. All calls are collective.
namespace krein::query {

/// In the order of their ids. Rows of features without ids stay where they are, and make no `nodes`. Without features,
/// the new nodes are the ends of the edges that the run lacks.
NewNodes read_new_nodes(const ServedModel& served, const NewNodeInput& input);

inline bool has_ids(const NewNodes& found) { return found.nodes.total() > 0; }

/// Those with the ids that this rank gives, in that order; their `nodes` keep only these ids.
NewNodes chosen(const Comm& comm, const NewNodes& found, Strings ids, std::string_view origin);

/// Row for row as this rank passed the features, if it passed arrays.
NewNodes in_given_order(const Comm& comm, const NewNodeInput& input, NewNodes found);

}  // namespace krein::query
