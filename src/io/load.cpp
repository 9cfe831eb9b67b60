#include "io/load.hpp"

#include <algorithm>
#include <cmath>

#include "core/log.hpp"
#include "graph/ancestors.hpp"
#include "graph/repartition.hpp"
#include "io/graph_file.hpp"
#include "io/lists.hpp"
#include "io/read/annotations.hpp"
#include "io/read/formats.hpp"

namespace krein::io {
namespace {

bool fits_observations(const Settings& settings) {
  return settings.loss.kind.is_set() && *settings.loss.kind == "gaussian";
}

/// In a bipartite graph only an id that names its side can be a new node.
void add_nodes(Dictionary& dictionary, const Strings& ids, bool bipartite) {
  IdBatch batch;
  for (Index i = 0; i < ids.size(); ++i) {
    std::string_view id = ids[i];
    const Side side = bipartite ? strip_side(id) : Side::kSource;
    if (side != Side::kEither) batch.add(id, side);
  }
  dictionary.tickets(batch);
}

void add_nodes(Dictionary& dictionary, FeatureFile& file, bool bipartite) {
  file.blocks.resize(file.input.comm().max(std::ssize(file.blocks)));
  for (const FeatureBlock& block : file.blocks) add_nodes(dictionary, block.ids, bipartite);
}

void add_listed_nodes(const Comm& comm, Dictionary& dictionary, const DataSettings& data) {
  Index count = 0;
  read_node_list(comm, data.nodes, data, [&](const Strings& ids) {
    comm.agree([&] {
      for (Index i = 0; data.bipartite && i < ids.size(); ++i) {
        if (std::string_view id = ids[i]; strip_side(id) == Side::kEither) {
          fail("{}: {} has no side; in a bipartite graph write source: or target: before it", display_name(data.nodes),
               quote(id));
        }
      }
    });
    count += ids.size();
    add_nodes(dictionary, ids, data.bipartite);
  });
  count = comm.sum(count);
  if (count == 0) fail("{} has no ids", display_name(data.nodes));
  note("Nodes: {}: {} ids", display_name(data.nodes), format_count(count));
}

void redeem(const Dictionary& dictionary, std::vector<Entries>& blocks) {
  std::vector<std::span<Node>> lists(blocks.size());
  std::ranges::transform(blocks, lists.begin(), [](Entries& block) { return std::span(block.ends); });
  dictionary.redeem(lists);
}

/// Returns how many it dropped.
Index drop_unknown(Entries& block) {
  Index kept = 0;
  for (Index i = 0; i < block.size(); ++i) {
    if (block.ends[2 * i] == kUnknownNode || block.ends[(2 * i) + 1] == kUnknownNode) continue;
    std::copy_n(&block.ends[2 * i], 2, &block.ends[2 * kept]);
    if (!block.weights.empty()) block.weights[kept] = block.weights[i];
    ++kept;
  }
  const Index dropped = block.size() - kept;
  block.ends.resize(2 * kept);
  if (!block.weights.empty()) block.weights.resize(kept);
  return dropped;
}

Assembly assembly_of(EdgeFile& file, const Nodes& nodes, bool directed) {
  return {
      file.input.comm(), std::move(file.blocks), nodes.total(), nodes.total(), {!directed, true, file.signed_weights}};
}

void log_edges(const Input& input, std::string_view description, const Nodes& nodes, const SparseRows& edges,
               bool directed, const EdgeCounts& counts) {
  const Comm& comm = input.comm();
  std::string weights = "unweighted";
  if (comm.any(!edges.values.empty())) {
    const auto [least, most] = edges.values.empty() ? std::ranges::minmax_result<float>{INFINITY, -INFINITY}
                                                    : std::ranges::minmax(edges.values);
    const float low = comm.min(least);
    weights = fmt::format("weights from {} to {} (data.weighted=false ignores them)", low, comm.max(most));
  }
  const std::string sides = fmt::format(" ({} sources, {} targets)", format_count(nodes.sources().size()),
                                        format_count(nodes.targets().size()));
  note("Edges: {} ({})", input.name(), description);
  note("  {} nodes{}, {} {} edges, {}", format_count(nodes.total()), nodes.bipartite() ? sides : "",
       format_count(counts.kept), directed ? "directed" : "undirected", weights);
  std::string changes;
  for (const auto& [count, what] : {std::pair{counts.repeats, "repeats merged"},
                                    {counts.both_directions, "listed in both directions"},
                                    {counts.self_loops, "self-loops dropped"},
                                    {counts.zeros, "of weight zero dropped"}}) {
    if (count > 0) changes += fmt::format(", {} {}", format_count(count), what);
  }
  if (!changes.empty()) note("  {} listed{}", format_count(counts.listed), changes);
}

/// Rows counted from 0 for ids that count from 1 would shift every node's features, and leave only the last without.
void refuse_shifted_rows(const FeatureFile& file, const Dataset& dataset) {
  const Index rows = file.count_rows();
  if (!file.first_row || file.data.first_row.is_set() || dataset.nodes.total() != rows + 1) return;
  const Index first = *file.first_row;
  const Index bare = first == 0 ? rows : 0;
  Strings ids;
  ids.push_back(std::to_string(bare));
  if (locate(file.input.comm(), dataset.nodes, ids)[0] == kUnknownNode) return;
  fail(
      "the rows of {} have no ids and are counted from {}, which leaves node {} without one; "
      "set data.first_row={} if the ids count from {}, or data.first_row={} if this is right",
      file.input.name(), first, bare, 1 - first, 1 - first, first);
}

void require_one_standard_input(const Settings& settings) {
  const DataSettings& data = settings.data;
  const std::vector<Path> paths{data.edges, data.features, data.labels, data.nodes, settings.split.file};
  if (std::ranges::count(paths, Path("-")) > 1) fail("only one file can come from standard input");
}

/// Everything that makes nodes: the edges, the features and the node list.
Dataset assemble_graph(Input& edge_input, const Path& feature_path, Settings& settings, EdgeCounts& counts) {
  const Comm& comm = edge_input.comm();
  DataSettings& data = settings.data;
  // Opened first, so that a wrong path is noticed before the edges have been read.
  std::optional<Input> feature_input;
  if (!feature_path.empty()) feature_input.emplace(comm, feature_path);

  Dictionary dictionary(comm);
  EdgeFile edges{edge_input, data, dictionary, fits_observations(settings)};
  read_edges(edges);
  if (!comm.any(!edges.blocks.empty())) fail("{} has no edges", edge_input.name());
  std::optional<FeatureFile> features;
  if (feature_input) {
    read_features(features.emplace(FeatureFile{*feature_input, data}));
    if (features->dim == 0) fail("{} has no features", feature_input->name());
    add_nodes(dictionary, *features, data.bipartite);
  }
  if (!data.nodes.empty()) {
    add_listed_nodes(comm, dictionary, data);
  }

  data.directed.otherwise(edges.says_directed && !data.bipartite);
  Dataset dataset{.nodes = dictionary.number(), .directed = *data.directed};
  redeem(dictionary, edges.blocks);
  Assembly assembly = assembly_of(edges, dataset.nodes, dataset.directed);
  const Partition partition = assembly.balanced();
  Repartition(comm, dataset.nodes.partition, partition).apply_ragged(dataset.nodes.ids);
  dataset.nodes.partition = partition;
  dataset.edges = assembly.build(partition);
  dataset.weighted = comm.any(!dataset.edges.values.empty());
  counts = assembly.counts();
  log_edges(edge_input, edges.description, dataset.nodes, dataset.edges, dataset.directed, counts);
  if (counts.kept == 0) fail("{} has no edges but self-loops or ones of weight zero", edge_input.name());
  if (features) {
    refuse_shifted_rows(*features, dataset);
    dataset.features = features->place(dataset.nodes);
  }
  return dataset;
}

/// A file of `krein convert` is taken as it is, unless other files or the settings change its graph.
Dataset load_stored(Input& input, Settings& settings, EdgeCounts& counts) {
  const Comm& comm = input.comm();
  DataSettings& data = settings.data;
  const GraphFile file(comm, data.edges);
  data.bipartite = data.bipartite || file.is_bipartite();
  data.directed.otherwise(file.is_directed() && !data.bipartite);
  const bool same_edges = *data.directed == file.is_directed() && data.bipartite == file.is_bipartite() &&
                          !data.weighted.is_set() && (fits_observations(settings) || !file.has_observations());
  Dataset dataset;
  if (same_edges && data.features.empty() && data.nodes.empty() && data.feature_columns.empty()) {
    dataset = file.read_graph();
    if (file.has_features()) dataset.features = file.read_features(dataset.nodes.owned());
    counts.listed = counts.kept = comm.sum(dataset.edges.entries()) / (dataset.directed ? 1 : 2);
    log_edges(input, "HDF5", dataset.nodes, dataset.edges, dataset.directed, counts);
    if (dataset.features.dim > 0) note("Features: {} in a row", format_count(dataset.features.dim));
  } else {
    const Path features = data.features.empty() && file.has_features() ? data.edges : data.features;
    dataset = assemble_graph(input, features, settings, counts);
  }
  if (data.labels.empty() && file.has_labels()) dataset.labels = load_labels(comm, data.edges, data, dataset.nodes);
  return dataset;
}

}  // namespace

Dataset load_dataset(const Comm& comm, Settings& settings, EdgeCounts* counts) {
  const DataSettings& data = settings.data;
  if (data.edges.empty()) fail("no edges to read; pass --edges, or set data.edges");
  if (data.bipartite && data.directed.is_set() && *data.directed) {
    fail("data.bipartite and data.directed are both true, but the edges of a bipartite graph have no direction");
  }
  require_one_standard_input(settings);
  if (data.ancestors && !data.bipartite) settings.data.directed.otherwise(true);
  EdgeCounts unwanted;
  if (counts == nullptr) counts = &unwanted;
  Input input(comm, data.edges);
  Dataset dataset =
      is_hdf5(input) ? load_stored(input, settings, *counts) : assemble_graph(input, data.features, settings, *counts);
  if (data.ancestors) {
    link_to_ancestors(comm, dataset);
    counts->kept = comm.sum(dataset.edges.entries());
    note("  {} edges once each node is linked to all its ancestors", format_count(counts->kept));
  }
  if (!data.labels.empty()) dataset.labels = load_labels(comm, data.labels, data, dataset.nodes);
  if (settings.split.file.empty()) {
    dataset.roles.assign(dataset.nodes.owned().size(), Role::kTrain);
  } else {
    dataset.roles = load_roles(comm, settings.split.file, data, dataset.nodes);
  }
  release_memory();
  return dataset;
}

FeaturedNodes load_features(const Comm& comm, const Path& path, const DataSettings& data, Index dim, bool sparse) {
  Input input(comm, path);
  DataSettings own = data;
  FeatureFile file{input, own};
  read_features(file);
  if (file.dim != dim && !file.open_ended) {
    fail("{} has {} features in a row, but the model was trained on {}", input.name(), file.dim, dim);
  }
  Dictionary dictionary(comm);
  add_nodes(dictionary, file, false);
  FeaturedNodes result{dictionary.number()};
  result.features = file.place(result.nodes);
  const Index cut = comm.sum(reshape(result.features, dim, sparse));
  if (cut > 0) note("  {} values dropped whose indices are beyond the model's {} features", format_count(cut), dim);
  return result;
}

Nodes unite_nodes(const Comm& comm, const Nodes& first, const Nodes& second) {
  Dictionary dictionary(comm);
  add_nodes(dictionary, first.ids, false);
  add_nodes(dictionary, second.ids, false);
  return dictionary.number();
}

SparseRows load_edges(const Comm& comm, const Path& path, const Settings& settings, const Nodes& nodes,
                      UnknownIds unknown) {
  Input input(comm, path);
  DataSettings data = settings.data;
  data.bipartite = nodes.bipartite();
  Dictionary dictionary(comm);
  EdgeFile file{input, data, dictionary, fits_observations(settings)};
  read_edges(file);
  const Strings strangers = dictionary.match(nodes);
  redeem(dictionary, file.blocks);
  Index dropped = 0;
  for (Entries& block : file.blocks) dropped += drop_unknown(block);
  dropped = comm.sum(dropped);
  const std::string theirs = examples(comm, strangers);
  if (dropped > 0 && unknown == UnknownIds::kRefuse) {
    fail("{} edges of {} have ids that the graph lacks, such as {}", format_count(dropped), input.name(), theirs);
  }
  const bool directed = file.wants_directed();
  Assembly assembly = assembly_of(file, nodes, directed);
  SparseRows edges = assembly.build(nodes.partition);
  log_edges(input, file.description, nodes, edges, directed, assembly.counts());
  if (dropped > 0) note("  {} dropped with ids that the graph lacks: {}", format_count(dropped), theirs);
  release_memory();
  return edges;
}

}  // namespace krein::io
