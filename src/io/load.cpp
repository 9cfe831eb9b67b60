#include "io/load.hpp"

#include <algorithm>
#include <cmath>

#include "core/log.hpp"

#include "graph/reshape.hpp"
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

/// For features that have names but are no table, whose reader would have matched them.
void order_by_name(const Input& input, const std::vector<std::string>& names, Features& features) {
  if (names.empty() || features.names.empty() || features.names == names) return;
  if (!std::ranges::is_permutation(features.names, names)) {
    fail("{} has {}, but the model has {}", input.name(), columns_in_words(features.names, features.dim),
         columns_in_words(names, std::ssize(names)));
  }
  std::vector<Index> places;
  for (const std::string& name : features.names) places.push_back(*find_named(names, name));
  features = rearranged(features, features.dim, false, [&](Index column) { return places[column]; });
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

/// `features` is read if `data.features` is not set.
Dataset assemble_graph(Input& input, Input* features, Settings& settings, EdgeCounts& counts) {
  GraphBuilder builder(input, settings);
  read_edges(builder.edges());
  if (features != nullptr && settings.data.features.empty()) read_hdf5_features(builder.features(*features));
  return builder.build(counts);
}

/// A file of `krein convert` is taken as it is, unless other files or the settings change its graph.
Dataset load_stored(Input& input, Settings& settings, EdgeCounts& counts) {
  const Comm& comm = input.comm();
  DataSettings& data = settings.data;
  const GraphFile file(comm, data.edges);

  if (file.is_bipartite() || !data.bipartite.is_set()) data.bipartite = file.is_bipartite();
  const bool keeps_relations = !data.relation.is("none") || !file.has_relations();
  const bool has_lists = !settings.split.valid_edges.empty() || !settings.split.test_edges.empty();
  if (data.relation.is_set() && !data.relation.is("none") && !file.has_relations())
    fail("data.relation is {}, but {} has no relations", quote(*data.relation), input.name());
  data.directed.otherwise((file.is_directed() || data.ancestors) && !*data.bipartite);
  const bool same_types =
      data.types.empty() && keeps_relations && !(file.has_relations() && (has_lists || data.ancestors));
  const bool same_edges = same_types && *data.directed == file.is_directed() &&
                          *data.bipartite == file.is_bipartite() && !data.weighted.is_set() &&
                          (fits_observations(settings) || !file.has_observations()) &&
                          (data.time.empty() || (data.time != "none" && file.has_times()));
  Dataset dataset;
  if (same_edges && data.features.empty() && data.nodes.empty() && data.feature_columns.empty()) {
    dataset = file.read_graph();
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
  } else {
    dataset = assemble_graph(input, file.has_features() ? &input : nullptr, settings, counts);
  }
  if (data.labels.empty() && file.has_labels()) dataset.labels = load_labels(comm, data.edges, data, dataset.nodes);
  return dataset;
}

}  // namespace

Dataset load_dataset(const Comm& comm, Settings& settings, EdgeCounts* counts) {
  const DataSettings& data = settings.data;
  if (data.edges.empty()) fail("no edges to read; pass --edges, or set data.edges");
  require_one_standard_input(settings);
  EdgeCounts own_counts;
  Input input(comm, data.edges);
  Dataset dataset =
      is_hdf5(input) ? load_stored(input, settings, own_counts) : assemble_graph(input, nullptr, settings, own_counts);
  complete(comm, settings, dataset, own_counts);
  if (counts != nullptr) *counts = own_counts;
  return dataset;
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
  add_nodes(dictionary, file, GraphSide::kSource);
  FeaturedNodes result{dictionary.number()};
  result.features = place_as_trained(file, result.nodes, sparse);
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

Features place_as_trained(FeatureFile& file, const Nodes& nodes, bool sparse) {
  const Index dim = file.expected_dim;
  if (file.dim != dim && !file.open_ended)
    fail("{} has {} features in a row, but the model was trained on {}", file.input.name(), file.dim, dim);
  Features features = file.place(nodes);
  if (!file.selected) order_by_name(file.input, file.expected_names, features);
  const Index cut = file.input.comm().sum(reshape(features, dim, sparse));
  if (cut > 0) note("  {} values dropped whose indices are beyond the model's {} features", format_count(cut), dim);
  return features;
}

Nodes unite_nodes(const Comm& comm, const Nodes& first, const Nodes& second) {
  Dictionary dictionary(comm);
  add_nodes(dictionary, first.ids, GraphSide::kSource);
  add_nodes(dictionary, second.ids, GraphSide::kSource);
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
  redeem(file);
  Index dropped = 0;
  for (CooBlock& block : file.blocks) dropped += drop_unknown(block);
  dropped = comm.sum(dropped);
  if (dropped_count != nullptr) *dropped_count = dropped;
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
