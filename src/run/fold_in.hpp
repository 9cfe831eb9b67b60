#pragma once

#include "run/new_nodes.hpp"

namespace krein {

/// Gives new nodes that have `links` their vectors in each tower that has nothing else to go by: a table, or a network
/// where they lack features. Each starts at the mean of its neighbours, and takes a few steps of the tower's own loss
/// while all other nodes stay fixed. It depends on the node's links alone. Collective.
void fold_in(const Comm& comm, const Model& model, NewNodes& found);

}  // namespace krein
