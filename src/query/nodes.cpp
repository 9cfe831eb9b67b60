#include "query/nodes.hpp"

#include <numeric>

#include "core/error.hpp"
#include "eval/task.hpp"
#include "graph/fetch.hpp"
#include "query/id_table.hpp"
#include "query/input.hpp"

namespace krein::query {

Range nodes_on(const Nodes& nodes, io::GraphSide side) {
  return side == io::GraphSide::kSource ? nodes.sources() : nodes.targets();
}

Buffer<Node> require_on_side(const ServedModel& served, const Ids& ids, io::GraphSide side, std::string_view origin) {
  const Nodes& nodes = served.model.nodes;
  if (!nodes.bipartite() || side != io::GraphSide::kEither) {
    if (auto found = served.id_tables().find(ids, nodes_on(nodes, side))) return std::move(*found);
  }
  const Strings names = to_strings(ids);
  if (!nodes.bipartite() || side == io::GraphSide::kEither) return io::require_nodes(served.comm, nodes, names, origin);
  Strings bare;
  for (Index i = 0; i < names.size(); ++i) {
    std::string_view id = names[i];
    bare.push_back(io::strip_side(id) == side ? id : names[i]);
  }
  const std::string_view which = side == io::GraphSide::kSource ? "sources" : "targets";
  return io::require_nodes(served.comm, nodes, bare, fmt::format("{}, among the {}", origin, which), side);
}

Buffer<Arc> require_pairs(const ServedModel& served, const Ids& sources, const Ids& targets, std::string_view origin) {
  const Buffer<Node> from = require_on_side(served, sources, io::GraphSide::kSource, origin);
  const Buffer<Node> to = require_on_side(served, targets, io::GraphSide::kTarget, origin);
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

SparseRows fetch_excluded(const Comm& comm, const Nodes& nodes, std::span<const Node> queries,
                          std::vector<const SparseRows*> known, std::optional<Relation> relation) {
  std::vector<SparseRows> fetched(known.size());
  for (size_t i = 0; i < known.size(); ++i)
    known[i] = &(fetched[i] = fetch_ragged(comm, nodes.partition, *known[i], queries));
  SparseRows lists;
  for (Index i = 0; i < std::ssize(queries); ++i) add_excluded(queries[i], relation, known, i, lists);
  return lists;
}

Strings fetch_ids(const Comm& comm, const Nodes& nodes, std::span<const Node> wanted) {
  return fetch_ragged(comm, nodes.partition, nodes.ids, wanted);
}

void NodeSet::add(Buffer<Node> marked) {
  std::erase(marked, io::kUnknownNode);
  for (const Node node : scatter(comm_, marked, [&](Node sent) { return nodes_.partition.owner(sent); }))
    rows_[node - nodes_.owned().begin] = true;
}

}  // namespace krein::query
