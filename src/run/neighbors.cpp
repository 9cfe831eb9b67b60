#include "run/neighbors.hpp"

#include <numeric>

#include "core/error.hpp"
#include "graph/fetch.hpp"

namespace krein {

Range nodes_on(const Nodes& nodes, io::Side side) {
  return side == io::Side::kSource ? nodes.sources() : nodes.targets();
}

Buffer<Node> require_on_side(const Comm& comm, const Nodes& nodes, const Strings& ids, io::Side side,
                             std::string_view origin) {
  if (!nodes.bipartite()) return io::require_nodes(comm, nodes, ids, origin);
  Strings bare;
  for (Index i = 0; i < ids.size(); ++i) {
    std::string_view id = ids[i];
    bare.push_back(io::strip_side(id) == side ? id : ids[i]);
  }
  const std::string_view which = side == io::Side::kSource ? "sources" : "targets";
  return io::require_nodes(comm, nodes, bare, fmt::format("{}, among the {}", origin, which), side);
}

Buffer<Arc> require_pairs(const Comm& comm, const Nodes& nodes, const Strings& sources, const Strings& targets,
                          std::string_view origin) {
  const Buffer<Node> from = require_on_side(comm, nodes, sources, io::Side::kSource, origin);
  const Buffer<Node> to = require_on_side(comm, nodes, targets, io::Side::kTarget, origin);
  Buffer<Arc> pairs(from.size());
  std::ranges::transform(from, to, pairs.begin(), [](Node source, Node target) { return Arc{source, target}; });
  return pairs;
}

Buffer<Node> owned_rows(const Nodes& nodes, Range some) {
  const Range mine = (nodes.owned() & some) - nodes.owned().begin;
  Buffer<Node> rows(mine.size());
  std::iota(rows.begin(), rows.end(), static_cast<Node>(mine.begin));
  return rows;
}

SparseRows with_neighbors(const Comm& comm, const Nodes& nodes, std::span<const Node> queries,
                          const SparseRows& edges) {
  const bool has_edges = comm.any(edges.rows() > 0);
  const SparseRows neighbors = has_edges ? fetch_ragged(comm, nodes.partition, edges, queries) : SparseRows();
  SparseRows lists;
  for (Index i = 0; i < std::ssize(queries); ++i) {
    std::ranges::merge(has_edges ? neighbors.row(i) : queries.first(0), queries.subspan(i, 1),
                       std::back_inserter(lists.columns));
    lists.end_row();
  }
  return lists;
}

Strings fetch_ids(const Comm& comm, const Nodes& nodes, std::span<const Node> wanted) {
  return fetch_ragged(comm, nodes.partition, nodes.ids, wanted);
}

}  // namespace krein
