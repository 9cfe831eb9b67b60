#pragma once

#include "io/read/edge_file.hpp"
#include "io/read/feature_file.hpp"
#include "io/read/in_memory.hpp"
#include "io/read/typed_features.hpp"

// From what a file or an array holds to a dataset. Everything here is collective.
namespace krein::io {

/// Fill `edges()`, and then build. It reads the features, `data.nodes` and `data.types` itself, and the held-out
/// triples of a graph with relations.
class GraphBuilder {
 public:
  GraphBuilder(Input& edge_input, FileOrArrays features, Settings& settings);

  EdgeFile& edges() { return edges_; }
  /// To fill, if there were no features to read.
  FeatureFile& features(Input& input) { return features_.emplace(FeatureFile{input, data_}); }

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
  FileOrArrays given_features_;
  std::optional<Input> feature_input_;
  std::optional<FeatureFile> features_;
  std::optional<TypedFeatures> typed_features_;
};

inline bool fits_observations(const Settings& settings) { return settings.loss.kind.is("gaussian"); }

void log_edges(const Input& input, std::string_view description, const Nodes& nodes, const SparseRows& edges,
               bool directed, const EdgeCounts& counts);

}  // namespace krein::io
