#pragma once

#include "graph/split.hpp"

namespace krein {

/// A role for each of this rank's links. Each draws a lot, and low lots are held out. A node's highest lot, each way,
/// stays whatever its value. Collective.
Buffer<Role> draw_edge_roles(const Comm& comm, const SplitSpec& spec, const Dataset& dataset);

}  // namespace krein
