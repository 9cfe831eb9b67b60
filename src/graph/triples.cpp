#include "graph/triples.hpp"

#include <numeric>

#include "core/matrix.hpp"
#include "graph/dataset.hpp"

namespace krein {

Index entry_of(const SparseRows& links, std::span<const Node> part, Node node) {
  const auto found = std::ranges::lower_bound(part, node);
  return found != part.end() && *found == node ? std::to_address(found) - links.columns.data() : -1;
}

SparseRows flatten(const SparseRows& triples, Index first_node) {
  SparseRows edges;
  for (Index row = 0; row < triples.rows(); ++row) {
    for (const Node tail : triples.row(row)) {
      if (tail != first_node + row) edges.add(tail);
    }
    edges.end_row_sorted();
  }
  return edges;
}

TailTypes find_tail_types(const Comm& comm, const NodeTypes& types, const Relations& relations,
                          const SparseRows& triples) {
  if (types.count() == 1) return TailTypes(relations.count(), {0});
  constexpr int kBits = 32;
  Matrix<Index> seen(relations.count(), divide_up(types.count(), kBits));
  for (Index entry = 0; entry < triples.entries(); ++entry) {
    const int type = types.of(triples.columns[entry]);
    seen(relation_of(triples, entry), type / kBits) |= Index{1} << (type % kBits);
  }
  comm.all_reduce(seen.flat(), Reduce::kBitOr);
  TailTypes found(relations.count());
  for (Index relation = 0; relation < relations.count(); ++relation) {
    for (int type = 0; type < types.count(); ++type) {
      if (((seen(relation, type / kBits) >> (type % kBits)) & 1) != 0) found[relation].push_back(type);
    }
    if (found[relation].empty() && !relations.tail_types.empty()) found[relation] = relations.tail_types[relation];
  }
  return found;
}

std::optional<Relation> Relations::find(std::string_view name) const {
  const auto found = std::ranges::lower_bound(names, name, id_before);
  if (found == names.end() || *found != name) return std::nullopt;
  return static_cast<Relation>(2 * (found - names.begin()));
}

RelationOfTypes::RelationOfTypes(const NodeTypes& types, const Relations& relations)
    : types_(types), table_(static_cast<size_t>(types.count()) * types.count(), kUnknownRelation) {
  for (Relation relation = 0; relation < relations.count(); relation += 2) {
    const int head = relations.tail_types[inverse(relation)].front();
    const int tail = relations.tail_types[relation].front();
    if (relations.origin == Relations::kUndirectedTypes) table_[place(tail, head)] = inverse(relation);
    table_[place(head, tail)] = relation;
  }
}

}  // namespace krein
