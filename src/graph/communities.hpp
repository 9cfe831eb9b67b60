#pragma once

#include "core/sparse.hpp"
#include "graph/partition.hpp"

namespace krein {

/// The place of each of this rank's nodes in an order that keeps communities together, and communities of those. It
/// does not depend on the number of ranks. Collective.
Buffer<Node> order_by_community(const Comm& comm, const Partition& partition, const SparseRows& edges);

}  // namespace krein
