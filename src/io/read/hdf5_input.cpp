// HDF5 as one input among others: a converted graph that other files add to, or any matrix of features.
#include "core/log.hpp"
#include "graph/fetch.hpp"
#include "io/graph_file.hpp"
#include "io/read/formats.hpp"

namespace krein::io {
namespace {

constexpr Index kBlockValues = Index{1} << 18U;

Strings ids_of(const Hdf5Reader& file, Range rows) {
  if (file.holds_text("ids")) return file.read_strings("ids", rows);
  Strings ids;
  if (file.holds_unsigned("ids")) {
    for (const std::uint64_t id : file.read_list<std::uint64_t>("ids", rows)) ids.push_back(std::to_string(id));
  } else {
    for (const Index id : file.read_list<Index>("ids", rows)) ids.push_back(std::to_string(id));
  }
  return ids;
}

void read_dense(FeatureFile& file, const Hdf5Reader& reader) {
  const std::string name = reader.has("features") ? "features" : "vectors";
  if (!reader.has(name))
    fail("{} has neither /features nor /vectors, one of which must hold the features", file.input.name());
  require_plausible(reader, name);
  file.description = fmt::format("HDF5, /{}", name);
  file.dim = reader.cols(name);
  if (!reader.has("ids")) file.count_rows_from(0);
  if (!file.first_row && reader.rows("ids") != reader.rows(name)) {
    fail("{} has {} ids for {} rows", file.input.name(), reader.rows("ids"), reader.rows(name));
  }
  const Range mine = Partition::even(file.input.comm(), reader.rows(name)).owned();
  const Index step = divide_up(kBlockValues, std::max<Index>(file.dim, 1));
  for (Index first = mine.begin; first < mine.end; first += step) {
    const Range some = mine & Range{first, first + step};
    file.add_rows({file.dim, false, reader.read_rows<float>(name, some)}, first,
                  file.first_row ? Strings() : ids_of(reader, some));
  }
}

void add_entry(const EdgeFile& file, const Dataset& graph, Node source, Index entry, CooBlock& block) {
  block.ends.insert(block.ends.end(), {source, graph.edges.columns[entry]});
  if (graph.weighted && !file.ignores_weights()) block.weights.push_back(graph.edges.values[entry]);
  if (file.timed) block.times.push_back(-graph.ages.values[entry]);
  if (!file.timed || graph.first_ages.values[entry] == graph.ages.values[entry]) return;
  // Its first time, as a repeat that leaves its weight as it is.
  block.ends.insert(block.ends.end(), {source, graph.edges.columns[entry]});
  if (!block.weights.empty()) block.weights.push_back(file.signed_weights ? block.weights.back() : 0);
  block.times.push_back(-graph.first_ages.values[entry]);
}

/// Without their inverses, and without their relations unless there are `tickets` for them.
void add_triples(const Dataset& graph, Index row, const Buffer<Node>& tickets, CooBlock& block) {
  for (Index entry = graph.triples.offsets[row]; entry < graph.triples.offsets[row + 1]; ++entry) {
    const Relation relation = relation_of(graph.triples, entry);
    if (relation % 2 == 1) continue;
    block.ends.insert(block.ends.end(),
                      {static_cast<Node>(graph.nodes.owned().begin + row), graph.triples.columns[entry]});
    if (!tickets.empty()) block.relations.push_back(tickets[relation / 2]);
  }
}

/// Passes on the types, and returns a ticket for each relation if the file's triples are to be read.
Buffer<Node> take_types_and_relations(const Dataset& graph, EdgeFile& file) {
  const NodeTypes& types = graph.nodes.types;
  file.has_types_in_ids = types.are_in_ids();
  for (Index row = 0; row < graph.nodes.ids.size() && types.are_named() && file.data.types.empty(); ++row) {
    file.typed_ids.push_back(graph.nodes.ids[row]);
    file.types.push_back(types.names()[types.of(graph.nodes.owned().begin + row)]);
  }
  file.has_relations =
      graph.relations.any() && graph.relations.origin == Relations::kListed && file.relation_names != nullptr;
  if (!file.has_relations) return {};
  IdBatch names;
  for (const std::string& name : graph.relations.names) names.add(name);
  return file.relation_names->tickets(names);
}

void read_hdf5_edges(EdgeFile& file) {
  const Comm& comm = file.input.comm();
  const GraphFile stored(comm, file.input.plain_file("HDF5"));
  if (stored.is_bipartite() != file.bipartite) {
    fail("{} was converted with data.bipartite={}, which cannot be changed", file.input.name(), stored.is_bipartite());
  }
  if (stored.has_observations() && !file.signed_weights && !file.ignores_weights()) {
    fail("{} has weights that are not positive; set loss.kind=gaussian, or data.weighted=false", file.input.name());
  }
  file.description = "HDF5";
  file.says_directed = stored.is_directed();
  const Dataset graph = stored.read_graph();
  const Range owned = graph.nodes.owned();
  IdBatch ids;
  for (Index row = 0; row < owned.size(); ++row) {
    ids.add(graph.nodes.ids[row],
            owned.begin + row < graph.nodes.targets().begin ? GraphSide::kSource : file.target_side());
  }
  const Buffer<Node> tickets = file.dictionary.tickets(ids);

  file.timed = graph.timed && file.data.time != "none";
  const bool each_direction = graph.directed || file.wants_directed();
  const Buffer<Node> relations = take_types_and_relations(graph, file);
  for (Index row = 0; comm.any(row < owned.size());) {
    CooBlock block;
    for (; row < owned.size() && block.size() < kBlockValues; ++row) {
      if (graph.relations.any()) {
        add_triples(graph, row, relations, block);
        continue;
      }
      for (Index entry = graph.edges.offsets[row]; entry < graph.edges.offsets[row + 1]; ++entry) {
        if (!each_direction && graph.edges.columns[entry] < owned.begin + row) continue;
        add_entry(file, graph, static_cast<Node>(owned.begin + row), entry, block);
      }
    }
    block.ends = fetch_values(comm, graph.nodes.partition, tickets, block.ends);
    if (block.size() > 0) file.blocks.push_back(std::move(block));
  }
}

}  // namespace

bool is_hdf5(const Input& input) { return input.head().starts_with("\x89HDF\r\n\x1A\n"); }

void read_hdf5_features(FeatureFile& file) {
  const Comm& comm = file.input.comm();
  const Path& path = file.input.plain_file("HDF5");
  bool is_graph = false;
  comm.agree([&] {
    const Hdf5Reader reader(path);
    is_graph = reader.has("edges/offsets");
    if (!is_graph) read_dense(file, reader);
  });
  if (!is_graph) return;
  const GraphFile stored(comm, path);
  if (!stored.has_features()) fail("{} holds no features", file.input.name());
  const Range mine = Partition::even(comm, stored.nodes()).owned();
  Features rows = stored.read_features(mine);
  file.description = "HDF5";
  file.is_sparse = file.open_ended = rows.is_sparse;
  file.names = rows.names;
  file.type_blocks = rows.blocks;
  const Strings all_ids = stored.read_sided_ids(mine);
  Strings ids;
  Features present{rows.dim, rows.is_sparse};
  for (Index row = 0; row < mine.size(); ++row) {
    if (rows.lacks(row)) continue;
    if (rows.is_sparse) present.sparse.append_row_of(rows.sparse, row);
    if (!rows.is_sparse) copy_row(rows.dense.row(row), rows.dense.row(ids.size()).data());
    ids.push_back(all_ids[row]);
  }
  if (!rows.is_sparse) rows.dense.resize(ids.size(), rows.dim);
  present.dense = std::move(rows.dense);
  comm.agree([&] { file.add_rows(std::move(present), mine.begin, std::move(ids)); });
}

Labels read_hdf5_labels(const Input& input, const Nodes& nodes) {
  const Comm& comm = input.comm();
  const GraphFile stored(comm, input.plain_file("HDF5"));
  const Range mine = Partition::even(comm, stored.nodes()).owned();
  Labels labels = stored.read_labels(mine);
  const Buffer<Node> found = locate(comm, nodes, stored.read_sided_ids(mine));
  std::vector<CooBlock> blocks(1);
  Index dropped = 0;
  for (Index row = 0; row < mine.size(); ++row) {
    for (const Node label : labels.of_node.row(row)) {
      if (found[row] < kOnBothSides) blocks[0].ends.insert(blocks[0].ends.end(), {found[row], label});
    }
    dropped += found[row] < kOnBothSides ? 0 : labels.of_node.degree(row);
  }
  Assembly assembly(comm, std::move(blocks), nodes.total(), std::ssize(labels.classes), {});
  labels.of_node = assembly.build(nodes.partition);
  if (assembly.counts().kept == 0) fail("no label of {} is about a node of the graph", input.name());
  dropped = comm.sum(dropped);
  note("Labels: {} (HDF5): {} classes{}", input.name(), format_count(std::ssize(labels.classes)),
       dropped > 0 ? fmt::format("; {} labels dropped that are about no node", format_count(dropped)) : "");
  return labels;
}

// It obeys all settings, since they were honoured when it was converted.
extern const EdgeFormat kHdf5Edges{
    "hdf5",
    read_hdf5_edges,
    is_hdf5,
    {},
    "data.header data.delimiter data.columns data.weight data.time data.type_columns data.id_attribute "};
extern const FeatureFormat kHdf5Features{"hdf5", read_hdf5_features, is_hdf5};

}  // namespace krein::io
