#pragma once

#include "graph/arcs.hpp"
#include "io/lookup.hpp"

// The parts of a question among a model's nodes. Those that take a `Comm` are collective.
namespace krein {

/// The nodes of one side of a bipartite graph, or all nodes of any other.
Range nodes_on(const Nodes& nodes, io::Side side);

/// The numbers of this rank's ids, which may say `source:` or `target:` if that is their side. Fails on all ranks,
/// naming `origin` and the first id that the side lacks.
Buffer<Node> require_on_side(const Comm& comm, const Nodes& nodes, const Strings& ids, io::Side side,
                             std::string_view origin);

/// The same for pairs of a source and a target.
Buffer<Arc> require_pairs(const Comm& comm, const Nodes& nodes, const Strings& sources, const Strings& targets,
                          std::string_view origin);

/// This rank's rows of these nodes.
Buffer<Node> owned_rows(const Nodes& nodes, Range some);

/// For each of this rank's `queries`, the node itself and its neighbours in `edges`, which has rows for the owned nodes
/// or none at all.
SparseRows with_neighbors(const Comm& comm, const Nodes& nodes, std::span<const Node> queries, const SparseRows& edges);

/// The ids of any nodes, from their owners, in order.
Strings fetch_ids(const Comm& comm, const Nodes& nodes, std::span<const Node> wanted);

}  // namespace krein
