#include "io/triples.hpp"

#include "io/read/edge_columns.hpp"
#include "io/read/in_memory.hpp"
#include "io/read/triples.hpp"

namespace krein::io {
namespace {

/// The names, as if they were the ids of nodes that the root owns.
Nodes as_nodes(const Comm& comm, const std::vector<std::string>& names) {
  Nodes nodes{Partition(comm, comm.is_root() ? std::ssize(names) : 0)};
  for (Index i = 0; i < nodes.owned().size(); ++i) nodes.ids.push_back(names[i]);
  return nodes;
}

void count_unknown(const EdgeFile& file, ListedTriples& listed) {
  for (const CooBlock& block : file.blocks) {
    for (Index i = 0; i < block.size(); ++i) {
      if (block.relations[i] == kUnknownNode) {
        ++listed.with_unknown_relation;
      } else if (std::max(block.ends[2 * i], block.ends[(2 * i) + 1]) == kUnknownNode) {
        ++listed.with_unknown_id[block.relations[i] / 2];
      }
    }
  }
  file.input.comm().all_reduce(std::span(listed.with_unknown_id));
  listed.with_unknown_relation = file.input.comm().sum(listed.with_unknown_relation);
}

Strings with_types(const Strings& types, const Strings& ids) {
  Strings typed;
  for (Index i = 0; i < ids.size(); ++i) typed.push_back(typed_id(types[i], ids[i]));
  return typed;
}

}  // namespace

ListedTriples load_triples(const Comm& comm, const FileOrArrays& given, const Settings& settings, const Nodes& nodes,
                           const Relations& relations) {
  Input input = open(comm, given);
  const bool has_column = relations.origin == Relations::kListed;
  const DataSettings data = for_further_edges(settings.data, nodes.bipartite(), nodes.types.are_in_ids(), has_column);
  Dictionary ids(comm);
  Dictionary names(comm);
  EdgeFile file{input, data, ids, false, true, has_column ? &names : nullptr};
  read_edges(given, file);
  ListedTriples listed{.with_unknown_id = std::vector<Index>(relations.names.size()),
                       .unknown_ids = examples(comm, ids.match(nodes))};
  file.redeem_ends();
  if (has_column) {
    listed.unknown_relations = examples(comm, names.match(as_nodes(comm, relations.names)));
    file.redeem_relations();
  } else {
    relate_by_types(file, nodes.types, relations);
  }
  count_unknown(file, listed);
  EdgeCounts counts;
  listed.triples = assemble_triples(file, nodes, relations, counts);
  counts.repeats -= listed.unknown();
  log_triples(input, file.description, nodes, relations, counts);
  return listed;
}

void read_triples(const Comm& comm, const Path& path, const DataSettings& data, const NodeTypes& types,
                  const Relations& relations,
                  const std::function<void(const Strings&, const Strings&, const Strings&)>& visit) {
  Input input(comm, path);
  const bool has_column = relations.origin == Relations::kListed;
  const DataSettings own = for_further_edges(data, false, types.are_in_ids(), has_column);
  const TextTable table = edge_table(input, own);
  const ColumnRoles chosen = choose_edge_columns(input, table, fitted_to(table, own), has_column);
  std::vector<Index> columns{chosen.source, chosen.target};
  if (chosen.types) columns.insert(columns.end(), {chosen.types->source, chosen.types->target});
  if (chosen.relation) columns.push_back(*chosen.relation);
  const Strings none;
  read_columns(input, table.dialect, columns, [&](const CellColumns& rows) {
    const Strings& names = chosen.relation ? rows.cells.back() : none;
    if (!chosen.types) return visit(rows.cells[0], names, rows.cells[1]);
    visit(with_types(rows.cells[2], rows.cells[0]), names, with_types(rows.cells[3], rows.cells[1]));
  });
}

}  // namespace krein::io
