#pragma once

#include "core/settings.hpp"
#include "graph/dataset.hpp"

namespace krein {

/// Gives `split.valid` and `split.test` of the nodes those roles, and leaves the edges alone.
void draw_node_roles(const Settings& settings, Dataset& dataset);

/// Moves the validation and test edges out of the dataset, as `split.kind` says, and balances the ranks by the edges
/// that remain. The choice depends on the seed and the nodes, not on the number of ranks.
///
/// Holding out nodes sets their roles, unless a split file did; an edge takes the later role of its two ends.
/// Holding out edges leaves each node at least one edge in each direction in which it had one.
HeldOut split_dataset(const Comm& comm, const Settings& settings, Dataset& dataset);

/// The rows of both, merged.
SparseRows merge_edges(const SparseRows& first, const SparseRows& second);

}  // namespace krein
