#include "io/load.hpp"

#include <algorithm>
#include <cmath>

#include "core/log.hpp"

#include "graph/ancestors.hpp"
#include "io/graph_file.hpp"
#include "io/read/annotations.hpp"
#include "io/read/builder.hpp"
#include "io/read/formats.hpp"
#include "io/read/triples.hpp"

namespace krein::io {
namespace {

/// Drops the times too. Returns how many edges it dropped.
Index drop_unknown(CooBlock& block) {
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
  block.times.clear();
  return dropped;
}

void require_one_standard_input(const Settings& settings) {
  const DataSettings& data = settings.data;
  const std::vector<Path> paths{data.edges,
                                data.features,
                                data.labels,
                                data.nodes,
                                data.types,
                                settings.split.file,
                                settings.split.valid_edges,
                                settings.split.test_edges};
  if (std::ranges::count(paths, Path("-")) > 1) fail("only one file can come from standard input");
}

/// Lets a converted file settle what the settings leave open. Returns whether its graph can be taken as it is.
bool settle_for_stored(const GraphFile& file, const Input& input, Settings& settings) {
  DataSettings& data = settings.data;
  if (file.is_bipartite() || !data.bipartite.is_set()) data.bipartite = file.is_bipartite();
  if (data.relation.is_set() && !data.relation.is("none") && !file.has_relations())
    fail("data.relation is {}, but {} has no relations", quote(*data.relation), input.name());
  data.directed.otherwise((file.is_directed() || data.ancestors) && !*data.bipartite);

  const bool has_lists = !settings.split.valid_edges.empty() || !settings.split.test_edges.empty();
  const bool same_triples = !file.has_relations() || !(data.relation.is("none") || has_lists || data.ancestors);
  const bool same_edges = *data.directed == file.is_directed() && *data.bipartite == file.is_bipartite() &&
                          !data.weighted.is_set() && (fits_observations(settings) || !file.has_observations()) &&
                          (data.time.empty() || (data.time != "none" && file.has_times()));
  const bool same_nodes = data.types.empty() && data.nodes.empty() && data.features.empty();
  return same_triples && same_edges && same_nodes && data.feature_columns.empty();
}

Dataset read_stored(const GraphFile& file, const Input& input, EdgeCounts& counts) {
  const Comm& comm = input.comm();
  Dataset dataset = file.read_graph();
  if (file.has_features()) dataset.features = file.read_features(dataset.nodes.owned());
  counts.listed = counts.kept = comm.sum(dataset.edges.entries()) / (dataset.directed ? 1 : 2);
  if (dataset.relations.any()) {
    count_triples(comm, dataset.nodes, dataset.relations, dataset.triples, counts);
    counts.listed = counts.triples;
    log_triples(input, "HDF5", dataset.nodes, dataset.relations, counts);
  } else {
    log_edges(input, "HDF5", dataset.nodes, dataset.edges, dataset.directed, counts);
  }
  if (dataset.features.dim > 0) note("Features: {} in a row", format_count(dataset.features.dim));
  return dataset;
}

void load_split(const Comm& comm, const Settings& settings, Dataset& dataset) {
  const SplitSettings& split = settings.split;
  dataset.roles.assign(dataset.nodes.owned().size(), Role::kTrain);
  if (!split.file.empty()) dataset.roles = load_roles(comm, split.file, settings.data, dataset.nodes);
  const auto listed = [&](const Path& path) {
    if (path.empty()) return SparseRows();
    SparseRows edges = load_edges(comm, path, settings, dataset.nodes, UnknownIds::kDropEdge);
    if (comm.sum(edges.entries()) == 0) fail("{} has no edge between two nodes of the graph", display_name(path));
    return edges;
  };
  if (!dataset.relations.any()) dataset.listed = {listed(split.valid_edges), listed(split.test_edges)};
}

/// The nodes, the edges, the features and the labels. A converted file brings those that nothing else gives.
Dataset load_graph(const Comm& comm, GraphArrays& arrays, Settings& settings, EdgeCounts& counts) {
  const DataSettings& data = settings.data;
  const ArrayParts in_memory = parts_in(comm, arrays, data);
  const FileOrArrays edges = data.edges.empty() ? FileOrArrays(arrays, "the graph") : data.edges;
  const FileOrArrays features = in_memory.features ? FileOrArrays(arrays, "the features") : data.features;
  Input input = open(comm, edges);
  std::optional<GraphFile> stored;
  if (is_hdf5(input)) stored.emplace(comm, data.edges);

  Dataset dataset;
  if (stored && settle_for_stored(*stored, input, settings) && !in_memory.features && !in_memory.types) {
    dataset = read_stored(*stored, input, counts);
  } else {
    GraphBuilder builder(input, features, settings);
    read_edges(edges, builder.edges());
    if (in_memory.types) add_types(arrays, builder.edges());
    if (stored && stored->has_features() && features.empty()) read_hdf5_features(builder.features(input));
    dataset = builder.build(counts);
  }
  if (in_memory.labels) {
    dataset.labels = labels_of(comm, arrays, data, dataset.nodes);
  } else if (!data.labels.empty() || (stored && stored->has_labels())) {
    dataset.labels = load_labels(comm, data.labels.empty() ? data.edges : data.labels, data, dataset.nodes);
  }
  return dataset;
}

}  // namespace

Dataset load_dataset(const Comm& comm, GraphArrays arrays, Settings& settings, EdgeCounts* counts) {
  require_one_standard_input(settings);
  EdgeCounts own_counts;
  Dataset dataset = load_graph(comm, arrays, settings, own_counts);
  if (settings.data.ancestors) {
    if (dataset.timed) fail("data.ancestors makes edges that have no time, so data.time does not apply");
    link_to_ancestors(comm, dataset);
    own_counts.kept = comm.sum(dataset.edges.entries());
    note("  {} edges once each node is linked to all its ancestors", format_count(own_counts.kept));
  }
  load_split(comm, settings, dataset);
  release_memory();
  if (counts != nullptr) *counts = own_counts;
  return dataset;
}

Dataset load_dataset(const Comm& comm, Settings& settings, EdgeCounts* counts) {
  return load_dataset(comm, {}, settings, counts);
}

FeaturedNodes load_features(const Comm& comm, const FileOrArrays& given, const DataSettings& data, Index dim,
                            bool sparse, const std::vector<std::string>& names) {
  if (!by_type(given).empty()) fail("the features name a type, but all the model's nodes share theirs; name none");
  Input input = open(comm, given);
  DataSettings own = data;
  FeatureFile file{input, own, dim, names};
  read_features(given, file);
  file.finish();
  Dictionary dictionary(comm);
  file.add_nodes(dictionary, GraphSide::kSource);
  FeaturedNodes result{dictionary.number()};
  result.features = file.place_as_trained(result.nodes, sparse);
  return result;
}

FeaturedNodes load_typed_features(const Comm& comm, const FileOrArrays& given, const DataSettings& data,
                                  const std::vector<TypeBlock>& blocks, const NodeTypes& types) {
  std::vector<FeaturesOfType> sources = by_type(given);
  if (sources.empty()) sources.push_back({"", given});
  TypedFeatures files(comm, std::move(sources), data, blocks);
  Dictionary dictionary(comm);
  files.read(dictionary, false, types.are_in_ids());
  FeaturedNodes result{dictionary.number()};
  result.features = files.place(result.nodes);
  return result;
}

Nodes unite_nodes(const Comm& comm, const Nodes& first, const Nodes& second) {
  Dictionary dictionary(comm);
  dictionary.add(first.ids);
  dictionary.add(second.ids);
  return dictionary.number();
}

SparseRows load_edges(const Comm& comm, const FileOrArrays& given, const Settings& settings, const Nodes& nodes,
                      UnknownIds unknown, Index* dropped_count) {
  Input input = open(comm, given);
  DataSettings data = settings.data;
  data.bipartite = nodes.bipartite();
  data.relation = "none";
  if (!nodes.types.are_in_ids()) data.type_columns = "none";
  Dictionary dictionary(comm);
  EdgeFile file{input, data, dictionary, fits_observations(settings), true};
  read_edges(given, file);
  const Strings strangers = dictionary.match(nodes);
  file.redeem_ends();
  Index dropped = 0;
  for (CooBlock& block : file.blocks) dropped += drop_unknown(block);
  dropped = comm.sum(dropped);
  if (dropped_count != nullptr) *dropped_count = dropped;
  const std::string theirs = examples(comm, strangers);
  if (dropped > 0 && unknown == UnknownIds::kRefuse) {
    fail("{} edges of {} have ids that the graph lacks, such as {}", format_count(dropped), input.name(), theirs);
  }
  const bool directed = file.wants_directed();
  Assembly assembly = file.take_assembly(nodes, directed);
  SparseRows edges = assembly.build(nodes.partition);
  log_edges(input, file.description, nodes, edges, directed, assembly.counts());
  if (dropped > 0) note("  {} dropped with ids that the graph lacks: {}", format_count(dropped), theirs);
  release_memory();
  return edges;
}

}  // namespace krein::io
