// What `GraphBuilder` does for a graph that has relations or types.
#include <list>

#include "core/log.hpp"
#include "graph/repartition.hpp"
#include "io/read/builder.hpp"
#include "io/read/formats.hpp"
#include "io/read/triples.hpp"
#include "io/read/types.hpp"

namespace krein::io {
namespace {

void require_bare_edges(const EdgeFile& file) {
  const std::string_view other = file.has_relations ? "relations" : "types";
  const auto refuse = [&](std::string_view what, std::string_view setting) {
    fail("{} cannot have both {} and {}; set {} to ignore the first{}", file.input.name(), what, other, setting,
         file.has_relations ? ", or data.relation=none" : "");
  };
  if (file.has_weights()) refuse("weights", "data.weighted=false");
  if (file.timed) refuse("times", "data.time=none");
  if (file.data.ancestors || file.data.count_repeats)
    fail("data.{} does not apply to a graph with {}", file.data.ancestors ? "ancestors" : "count_repeats", other);
}

/// Columns that are read in the wrong order would make relations of ids.
void require_shared_relation(const EdgeFile& graph, const EdgeFile& held, const Relations& relations) {
  std::vector<Index> users(relations.count());
  for (const EdgeFile* file : {&graph, &held}) {
    for (const CooBlock& block : file->blocks) {
      for (const Node relation : block.relations) users[relation] |= file == &graph ? 1 : 2;
    }
  }
  graph.input.comm().all_reduce(std::span(users), Reduce::kBitOr);
  if (std::ranges::count(users, 3) > 0) return;
  fail("{} ({}) has none of the relations of {}; give both the same columns", held.input.name(), held.description,
       graph.input.name());
}

}  // namespace

Dataset GraphBuilder::build_typed(EdgeCounts& counts) {
  require_bare_edges(edges_);
  const DataSettings further =
      for_further_edges(data_, edges_.bipartite, edges_.has_types_in_ids, edges_.has_relations);
  Dataset dataset;
  std::list<Input> inputs;
  std::list<EdgeFile> lists;
  std::vector<EdgeFile*> files{&edges_};
  std::vector<SparseRows*> results{&dataset.triples};
  for (const auto& [path, rows] :
       {std::pair{split_.valid_edges, &dataset.listed.valid}, {split_.test_edges, &dataset.listed.test}}) {
    if (path.empty()) continue;
    EdgeFile& file = lists.emplace_back(EdgeFile{inputs.emplace_back(comm_, path), further, dictionary_, false, true,
                                                 edges_.has_relations ? &relation_names_ : nullptr});
    read_edges(file);
    if (!comm_.any(!file.blocks.empty())) fail("{} has no edges", file.input.name());
    files.push_back(&file);
    results.push_back(rows);
  }

  Nodes& nodes = dataset.nodes = dictionary_.number();
  if (edges_.has_types()) number_by_type(edges_, nodes);
  for (EdgeFile* file : files) file->redeem_ends();
  Relations& relations = dataset.relations = edges_.has_relations
                                                 ? number_relations(comm_, relation_names_)
                                                 : relations_of_types(comm_, nodes.types, files, *data_.directed);
  if (edges_.has_relations) data_.directed = false;
  for (EdgeFile* file : files)
    edges_.has_relations ? file->redeem_relations() : relate_by_types(*file, nodes.types, relations);
  for (const EdgeFile& file : lists) require_shared_relation(edges_, file, relations);
  for (size_t i = 0; i < files.size(); ++i) {
    EdgeCounts held;
    *results[i] = assemble_triples(*files[i], nodes, relations, i == 0 ? counts : held);
    if (i == 0) log_triples(edges_.input, edges_.description, nodes, relations, counts);
    if (i > 0) note("Held out: {} ({}): {}", files[i]->input.name(), files[i]->description, format_count(held.triples));
  }
  // Each overrides those before for the relations that it has.
  for (const SparseRows* rows : {&dataset.listed.test, &dataset.listed.valid, &dataset.triples})
    relations.tail_types = find_tail_types(comm_, nodes.types, relations, *rows);

  const Partition partition = balanced_partition(comm_, nodes.partition, dataset.triples.offsets);
  const Repartition repartition(comm_, nodes.partition, partition);
  repartition.apply_ragged(nodes.ids);
  for (SparseRows* rows : results) repartition.apply_ragged(*rows);
  nodes.partition = partition;
  dataset.edges = flatten(dataset.triples, nodes.owned().begin);
  counts.kept = comm_.sum(dataset.edges.entries()) / 2;
  return dataset;
}

}  // namespace krein::io
