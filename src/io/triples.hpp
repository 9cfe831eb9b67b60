#pragma once

#include <functional>

#include "io/load.hpp"

// Triples that a query reads against a run's nodes and relations. All calls are collective.
namespace krein::io {

struct ListedTriples {
  SparseRows triples;  ///< in the form of `Dataset::triples`, on the nodes' partition

  // The rows that it lacks, counted over all ranks.
  std::vector<Index> with_unknown_id;  ///< for each of `Relations::names`
  Index with_unknown_relation = 0;     ///< the others; where relations come from types, all that have an unknown id
  std::string unknown_ids;             ///< up to three, quoted, for a message
  std::string unknown_relations;

  Index unknown() const { return std::reduce(with_unknown_id.begin(), with_unknown_id.end(), with_unknown_relation); }
};

/// For `evaluate --edges`: `load_edges` for a graph with relations. The file is read as `data.*` says, as far as it has
/// those columns; three columns without names are head, relation and tail. Where the relations come from the types,
/// its rows are pairs.
ListedTriples load_triples(const Comm& comm, const FileOrArrays& given, const Settings& settings, const Nodes& nodes,
                           const Relations& relations);

/// For `score`: `read_pairs` of io/lists.hpp for a graph with relations, with the rows in order and their repeats.
/// `locate` finds the ends, and `Relations::find` the relations. Where the relations come from the types, there are no
/// `names`, and `RelationOfTypes` gives them.
void read_triples(const Comm& comm, const Path& path, const DataSettings& data, const NodeTypes& types,
                  const Relations& relations,
                  const std::function<void(const Strings& heads, const Strings& names, const Strings& tails)>& visit);

}  // namespace krein::io
