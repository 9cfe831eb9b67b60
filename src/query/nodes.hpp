#pragma once

#include "io/lookup.hpp"
#include "krein/input.hpp"
#include "query/served.hpp"

// The parts of a question among a model's nodes. Those that take a `Comm` or a `ServedModel` are collective.
namespace krein::query {

/// The nodes of one side of a bipartite graph, or all nodes of any other.
Range nodes_on(const Nodes& nodes, io::GraphSide side);

/// The numbers of this rank's ids, which may say `source:` or `target:` if that is their side. Fails on all ranks,
/// naming `origin` and the first id that the side lacks.
Buffer<Node> require_on_side(const ServedModel& served, const Ids& ids, io::GraphSide side, std::string_view origin);

/// The same for sources and their targets.
Buffer<Arc> require_pairs(const ServedModel& served, const Ids& sources, const Ids& targets, std::string_view origin);

/// This rank's rows of these nodes.
Buffer<Node> owned_rows(const Nodes& nodes, Range some);

/// The row of `add_excluded` for each of this rank's `queries`, whoever owns them.
SparseRows fetch_excluded(const Comm& comm, const Nodes& nodes, std::span<const Node> queries,
                          std::vector<const SparseRows*> known, std::optional<Relation> relation);

/// The ids of any nodes, from their owners, in order.
Strings fetch_ids(const Comm& comm, const Nodes& nodes, std::span<const Node> wanted);

/// A set of nodes, of which each rank knows its own rows.
class NodeSet {
 public:
  NodeSet(const Comm& comm, const Nodes& nodes) : comm_(comm), nodes_(nodes), rows_(nodes.owned().size()) {}

  /// Passes over unknown ones. Collective.
  void add(Buffer<Node> marked);

  bool operator()(Node row) const { return rows_[row]; }

 private:
  const Comm& comm_;
  const Nodes& nodes_;
  std::vector<bool> rows_;
};

}  // namespace krein::query
