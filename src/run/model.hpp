#pragma once

#include "eval/embedding.hpp"
#include "graph/scaling.hpp"
#include "model/classifier.hpp"
#include "model/network.hpp"

namespace krein {

/// What a model must remember of the form of its training data.
struct DataForm {
  Index feature_dim = 0;
  bool is_sparse = false;
  bool is_weighted = false;

  /// Of the data before it is scaled. After a warm start the scaling may know columns beyond the data's.
  static DataForm of(const Dataset& dataset, const Scaling& scaling) {
    const Index known = scaling.columns.empty() ? 0 : Index{scaling.columns.back()} + 1;
    return {std::max(dataset.features.dim, known), dataset.features.is_sparse, dataset.weighted};
  }
};

/// A trained model: all that queries and exports need, without the training data. Rows are those of this rank's nodes.
struct Model {
  Settings settings;
  DataForm data;
  Nodes nodes;
  std::unique_ptr<Similarity> similarity;
  Matrix<float> outputs;              ///< of the encoder, centred
  std::vector<Matrix<float>> layers;  ///< none for a table
  Scaling scaling;
  Matrix<float> centre;        ///< one row: the mean source vector of the training nodes, before centring
  Matrix<float> exposure;      ///< see `Exposure`; no columns unless edges were sampled
  Buffer<double> eigenvalues;  ///< one for each coordinate, from the methods that have them
  Classifier classifier;       ///< of outputs before centring
  Path graph_file;             ///< the run's, where a graph convolution finds its edges and features

  Embedding embedding() const { return embedding_of(settings, *similarity, nodes.partition, outputs); }

  /// Centres the outputs on the mean over training nodes, where the similarity allows it. Collective.
  void centre_on(const Comm& comm, std::span<const Role> roles);

  void centre_rows(View<float> rows) const;

  /// The labels of nodes with these centred outputs, if the model is supervised.
  Predictions predict(View<const float> rows) const;

  /// The outputs, centred in the same way, of nodes with these features as they were read.
  Matrix<float> encode(Features features) const;
};

void save_model(const Comm& comm, const Model& model, const Path& path);

/// Each rank reads an even share of the nodes.
Model load_model(const Comm& comm, const Path& path);

/// The model of a finished run. Collective.
Model load_run(const Comm& comm, const Path& folder);

}  // namespace krein
