#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "comm/comm.hpp"
#include "core/sparse.hpp"
#include "graph/node_types.hpp"

namespace krein {

/// Relation r of the input is numbered 2 r from head to tail, and its inverse 2 r + 1, so that a question about either
/// end of a triple is one about tails.
using Relation = std::int32_t;

constexpr Relation inverse(Relation relation) { return relation ^ 1; }

inline constexpr Relation kUnknownRelation = -1;

struct Triple {
  Node head;
  Relation relation;
  Node tail;
};

/// With their inverses, they stay among the whole numbers that a float holds.
inline constexpr Index kMaxRelations = Index{1} << 20U;
/// Each pair of them may be a relation.
inline constexpr Index kMaxTypes = Index{1} << 10U;

/// For each `Relation`, the types of nodes that it leads to, ascending.
using TailTypes = std::vector<std::vector<int>>;

/// The kinds of a graph's edges, on every rank. A graph without them has no names.
struct Relations {
  /// Where the input has types of nodes and no relations, each pair of types that edges join is one, named `head-tail`.
  /// An undirected edge within one type is then two triples, one from each end, which a split keeps together.
  enum Origin : std::uint8_t { kListed, kUndirectedTypes, kDirectedTypes };

  std::vector<std::string> names;  ///< of the input's relations, in the order of ids
  TailTypes tail_types;  ///< by the training triples, or by the held-out ones for a relation that has no other
  Origin origin = kListed;

  bool any() const { return !names.empty(); }
  /// With the inverses.
  Index count() const { return 2 * std::ssize(names); }
  /// From head to tail.
  std::optional<Relation> find(std::string_view name) const;

  bool operator==(const Relations&) const = default;
};

/// Where relations come from types: the one that leads from a node to another, or `kUnknownRelation`.
class RelationOfTypes {
 public:
  RelationOfTypes(const NodeTypes& types, const Relations& relations);

  Relation operator()(Node head, Node tail) const { return table_[place(types_.of(head), types_.of(tail))]; }

 private:
  Index place(Index head_type, Index tail_type) const { return (head_type * types_.count()) + tail_type; }

  const NodeTypes& types_;
  std::vector<Relation> table_;
};

// Triples are `SparseRows` whose columns are tails and whose values are relations. Each is in the row of its head and,
// inverted, in that of its tail, which may be the same. A row ascends by relation and then by tail, without repeats.

inline Relation relation_of(const SparseRows& triples, Index entry) {
  return static_cast<Relation>(triples.values[entry]);
}

/// The tails of a row's node under one relation, ascending. `Rows` are `SparseRows` or a `Replica`, here and below.
template <class Rows>
std::span<const Node> tails_of(const Rows& triples, Index row, Relation relation) {
  const float* values = triples.values.data();
  const auto [first, last] =
      std::equal_range(values + triples.offsets[row], values + triples.offsets[row + 1], static_cast<float>(relation));
  return {triples.columns.data() + (first - values), static_cast<size_t>(last - first)};
}

/// Calls `visit(relation, tails)` for each relation that a row has.
template <class Rows, class Visit>
void each_relation(const Rows& triples, Index row, const Visit& visit) {
  const float* values = triples.values.data();
  for (auto [at, end] = triples.range(row); at < end;) {
    const bool is_single = at + 1 == end || values[at + 1] != values[at];
    const Index next = is_single ? at + 1 : std::upper_bound(values + at, values + end, values[at]) - values;
    visit(static_cast<Relation>(values[at]), std::span<const Node>(&triples.columns[at], next - at));
    at = next;
  }
}

/// A row's neighbours among edges, or its tails among triples.
inline std::span<const Node> linked_to(const SparseRows& links, Index row, std::optional<Relation> relation) {
  return relation ? tails_of(links, row, *relation) : links.row(row);
}

/// The entry of a node within an ascending `part` of the columns, or -1.
Index entry_of(const SparseRows& links, std::span<const Node> part, Node node);

/// Its entry, or -1.
inline Index find_triple(const SparseRows& triples, Index row, Relation relation, Node tail) {
  return entry_of(triples, tails_of(triples, row, relation), tail);
}

/// As `Dataset::edges`. Row 0 is that of `first_node`.
SparseRows flatten(const SparseRows& triples, Index first_node);

/// By these triples; a relation that they lack keeps the types that it has. Collective.
TailTypes find_tail_types(const Comm& comm, const NodeTypes& types, const Relations& relations,
                          const SparseRows& triples);

}  // namespace krein
