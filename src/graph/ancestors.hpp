#pragma once

#include "graph/dataset.hpp"

namespace krein {

/// Replaces edges from children to parents by their transitive closure. Fails, before it takes the memory, on a cycle
/// or on a graph too deep or too tangled to be a taxonomy. Collective.
void link_to_ancestors(const Comm& comm, Dataset& dataset);

}  // namespace krein
