#pragma once

#include "io/read/edge_file.hpp"
#include "io/read/feature_file.hpp"
#include "io/read/typed_features.hpp"

// From what a file or an array holds to a dataset. Everything here is collective.
namespace krein::io {

/// Fill `edges()`, and perhaps `features()`, and then build. It reads `data.features`, `data.nodes` and `data.types`
/// itself, and the held-out triples of a graph with relations.
class GraphBuilder {
 public:
  GraphBuilder(Input& edge_input, Settings& settings);

  EdgeFile& edges() { return edges_; }
  FeatureFile& features(Input& input);
  void take_features(std::vector<FeaturesOfType> of_types);

  /// Once: the nodes, the edges and the features. Settles `data.directed` and `data.bipartite`.
  Dataset build(EdgeCounts& counts);

 private:
  // These end the adding to the dictionaries.
  Dataset build_plain(EdgeCounts& counts);
  Dataset build_typed(EdgeCounts& counts);

  Comm comm_;
  DataSettings& data_;
  const SplitSettings& split_;
  Dictionary dictionary_;
  Dictionary relation_names_;
  EdgeFile edges_;
  std::optional<Input> feature_input_;
  std::optional<FeatureFile> features_;
  std::optional<TypedFeatures> typed_features_;
};

// Reading, from a file or from arrays.
Input open(const Comm& comm, const FileOrArrays& given);
void read_edges(const FileOrArrays& given, EdgeFile& file);
void read_features(const FileOrArrays& given, FeatureFile& file);

/// `FeatureFile::place` for new nodes: in the file's expected width and order, and in this storage.
Features place_as_trained(FeatureFile& file, const Nodes& nodes, bool sparse);

/// Adds what makes no nodes: links to ancestors, the labels of `data.labels`, and the files of `split.*`.
void complete(const Comm& comm, const Settings& settings, Dataset& dataset, EdgeCounts& counts);

/// How to read another file of a typed graph's edges. Not collective.
DataSettings for_further_edges(DataSettings data, bool bipartite, bool has_types_in_ids, bool has_relations);

inline bool fits_observations(const Settings& settings) { return settings.loss.kind.is("gaussian"); }

/// With `kEither`, only an id that names its side becomes a node.
void add_nodes(Dictionary& dictionary, const Strings& ids, GraphSide side);
void add_nodes(Dictionary& dictionary, FeatureFile& file, GraphSide side);

/// Fails unless each id starts with `source:` or `target:`.
void require_sides(const Comm& comm, const Strings& ids, std::string_view origin);

/// Replaces the file's tickets by numbers, once its dictionary has them.
void redeem(EdgeFile& file);

/// Takes the file's blocks.
Assembly assembly_of(EdgeFile& file, const Nodes& nodes, bool directed);

void log_edges(const Input& input, std::string_view description, const Nodes& nodes, const SparseRows& edges,
               bool directed, const EdgeCounts& counts);

}  // namespace krein::io
