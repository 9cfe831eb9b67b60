#pragma once

#include "io/read/edge_file.hpp"

// From the rows of a typed graph's files to triples. Everything here is collective.
namespace krein::io {

/// Ends the adding to a dictionary of relations.
Relations number_relations(const Comm& comm, Dictionary& names);

/// One relation for each pair of types that an edge of these files joins. Their ends are nodes.
Relations relations_of_types(const Comm& comm, const NodeTypes& types, std::span<EdgeFile* const> files, bool directed);

/// Gives each edge the relation of its ends' types, or `kUnknownNode`.
void relate_by_types(EdgeFile& file, const NodeTypes& types, const Relations& relations);

/// Takes the file's blocks, without the rows that have something unknown. Sets `listed`, `repeats`, `self_loops` and
/// `triples` of the counts.
SparseRows assemble_triples(EdgeFile& file, const Nodes& nodes, const Relations& relations, EdgeCounts& counts);

/// For each of `Relations::names`, its triples as an input would list them.
std::vector<Index> count_by_relation(const Comm& comm, const Relations& relations, const SparseRows& triples,
                                     Index first_node);

/// Sets `triples` and `self_loops`.
void count_triples(const Comm& comm, const Nodes& nodes, const Relations& relations, const SparseRows& triples,
                   EdgeCounts& counts);

void log_triples(const Input& input, std::string_view description, const Nodes& nodes, const Relations& relations,
                 const EdgeCounts& counts);

/// How to read another file of a typed graph's edges. Not collective.
DataSettings for_further_edges(DataSettings data, bool bipartite, bool has_types_in_ids, bool has_relations);

}  // namespace krein::io
