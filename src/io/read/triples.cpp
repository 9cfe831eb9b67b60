#include "io/read/triples.hpp"

#include <algorithm>

#include "comm/route.hpp"
#include "core/counting_sort.hpp"
#include "core/log.hpp"
#include "core/parallel.hpp"

namespace krein::io {
namespace {

/// Whether a relation is its own inverse in all but number: that of undirected edges within one type.
bool is_mutual(const Relations& relations, Relation relation) {
  return relations.origin == Relations::kUndirectedTypes &&
         relations.tail_types[relation] == relations.tail_types[inverse(relation)];
}

/// Each triple and its inverse, at the owners of their heads.
Buffer<Triple> send_to_heads(const Comm& comm, std::vector<CooBlock> blocks, const Partition& partition,
                             const Relations& relations) {
  Buffer<Triple> arrived;
  Buffer<Triple> some;
  blocks.resize(comm.max(std::ssize(blocks)));
  for (CooBlock& held : blocks) {
    const CooBlock block = std::exchange(held, {});
    some.clear();
    for (Index i = 0; i < block.size(); ++i) {
      const Node head = block.ends[2 * i];
      const Node tail = block.ends[(2 * i) + 1];
      if (std::max({head, tail, block.relations[i]}) == kUnknownNode) continue;
      const auto relation = static_cast<Relation>(block.relations[i]);
      some.insert(some.end(), {{head, relation, tail}, {tail, inverse(relation), head}});
      if (is_mutual(relations, relation))
        some.insert(some.end(), {{tail, relation, head}, {head, inverse(relation), tail}});
    }
    if (!comm.is_alone()) some = scatter(comm, some, [&](Triple triple) { return partition.owner(triple.head); });
    arrived.insert(arrived.end(), some.begin(), some.end());
  }
  return arrived;
}

SparseRows sorted_rows(Buffer<Triple> triples, Range owned) {
  Buffer<std::uint64_t> keys(triples.size());
  const Buffer<Index> starts = counting_sort(
      owned.size(), std::ssize(triples), [&](Index i) { return triples[i].head - owned.begin; },
      [&](Index i, Index place) {
        keys[place] = (static_cast<std::uint64_t>(triples[i].relation) << 32U) | triples[i].tail;
      });
  triples = Buffer<Triple>();
  parallel_for(owned.size(), [&](Index row, int /*thread*/) {
    std::sort(keys.begin() + starts[row], keys.begin() + starts[row + 1]);
  });
  SparseRows rows;
  rows.columns.reserve(keys.size());
  rows.values.reserve(keys.size());
  for (Index row = 0; row < owned.size(); ++row) {
    for (Index i = starts[row]; i < starts[row + 1]; ++i) {
      if (i == starts[row] || keys[i] != keys[i - 1])
        rows.add(static_cast<Node>(keys[i]), static_cast<float>(keys[i] >> 32U));
    }
    rows.end_row();
  }
  return rows;
}

}  // namespace

Relations number_relations(const Comm& comm, Dictionary& names) {
  if (const Index count = names.count(); count > kMaxRelations) {
    fail("{} relations are more than the limit of {}; data.relation names their column, or none", format_count(count),
         format_count(kMaxRelations));
  }
  return {gather_ids(comm, names.number())};
}

Relations relations_of_types(const Comm& comm, const NodeTypes& types, std::span<EdgeFile* const> files,
                             bool directed) {
  Matrix<Index> joined(types.count(), types.count());
  for (const EdgeFile* file : files) {
    for (const CooBlock& block : file->blocks) {
      for (Index i = 0; i < block.size(); ++i) {
        joined(types.of(block.ends[2 * i]), types.of(block.ends[(2 * i) + 1])) = 1;
      }
    }
  }
  comm.all_reduce(joined.flat());
  struct Pair {
    std::string name;
    int head;
    int tail;
  };
  std::vector<Pair> pairs;
  for (int head = 0; head < types.count(); ++head) {
    for (int tail = 0; tail < types.count(); ++tail) {
      const std::string& from = types.names()[head];
      const std::string& to = types.names()[tail];
      if (directed ? joined(head, tail) > 0 : from <= to && joined(head, tail) + joined(tail, head) > 0)
        pairs.push_back({fmt::format("{}-{}", from, to), head, tail});
    }
  }
  std::ranges::sort(pairs, id_before, &Pair::name);
  if (const auto twin = std::ranges::adjacent_find(pairs, {}, &Pair::name); twin != pairs.end())
    fail("two pairs of types would both make the relation {}; take the dash out of a type's name", quote(twin->name));
  Relations relations{.origin = directed ? Relations::kDirectedTypes : Relations::kUndirectedTypes};
  for (const Pair& pair : pairs) {
    relations.names.push_back(pair.name);
    relations.tail_types.push_back({pair.tail});
    relations.tail_types.push_back({pair.head});
  }
  return relations;
}

void relate_by_types(EdgeFile& file, const NodeTypes& types, const Relations& relations) {
  const RelationOfTypes relation_between(types, relations);
  for (CooBlock& block : file.blocks) {
    block.relations.resize(block.size());
    for (Index i = 0; i < block.size(); ++i) {
      const Node head = block.ends[2 * i];
      const Node tail = block.ends[(2 * i) + 1];
      const Relation relation = std::max(head, tail) == kUnknownNode ? kUnknownRelation : relation_between(head, tail);
      block.relations[i] = relation == kUnknownRelation ? kUnknownNode : relation;
    }
  }
}

SparseRows assemble_triples(EdgeFile& file, const Nodes& nodes, const Relations& relations, EdgeCounts& counts) {
  const Comm& comm = file.input.comm();
  counts = {.listed = count_entries(comm, file.blocks)};
  SparseRows triples =
      sorted_rows(send_to_heads(comm, std::move(file.blocks), nodes.partition, relations), nodes.owned());
  count_triples(comm, nodes, relations, triples, counts);
  counts.repeats = counts.listed - counts.triples;
  return triples;
}

std::vector<Index> count_by_relation(const Comm& comm, const Relations& relations, const SparseRows& triples,
                                     Index first_node) {
  std::vector<Index> counts(relations.names.size());
  for (Index row = 0; row < triples.rows(); ++row) {
    for (Index entry = triples.offsets[row]; entry < triples.offsets[row + 1]; ++entry) {
      const Relation relation = relation_of(triples, entry);
      if (relation % 2 == 0 && (triples.columns[entry] >= first_node + row || !is_mutual(relations, relation)))
        ++counts[relation / 2];
    }
  }
  comm.all_reduce(std::span(counts));
  return counts;
}

void count_triples(const Comm& comm, const Nodes& nodes, const Relations& relations, const SparseRows& triples,
                   EdgeCounts& counts) {
  const Index first = nodes.owned().begin;
  const std::vector<Index> by_relation = count_by_relation(comm, relations, triples, first);
  counts.triples = std::reduce(by_relation.begin(), by_relation.end());
  Index loops = 0;
  for (Index row = 0; row < triples.rows(); ++row) loops += std::ranges::count(triples.row(row), first + row);
  counts.self_loops = comm.sum(loops) / 2;
}

void log_triples(const Input& input, std::string_view description, const Nodes& nodes, const Relations& relations,
                 const EdgeCounts& counts) {
  const bool by_types = relations.origin != Relations::kListed;
  note("Edges: {} ({})", input.name(), description);
  note("  {} nodes, {} {}; {} relations{}", format_count(nodes.total()), format_count(counts.triples),
       by_types ? (relations.origin == Relations::kDirectedTypes ? "directed edges" : "undirected edges") : "triples",
       format_count(std::ssize(relations.names)), by_types ? ", one for each pair of types" : "");
  if (counts.repeats > 0)
    note("  {} listed, {} repeats merged", format_count(counts.listed), format_count(counts.repeats));
}

DataSettings for_further_edges(DataSettings data, bool bipartite, bool has_types_in_ids, bool has_relations) {
  data.bipartite = bipartite;
  data.weighted = false;
  data.time = "none";
  if (!has_types_in_ids) data.type_columns = "none";
  if (!has_relations) data.relation = "none";
  if (has_relations && data.relation.is("none")) data.relation = Auto<std::string>();
  return data;
}

}  // namespace krein::io
