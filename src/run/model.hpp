#pragma once

#include <memory>

#include "core/settings.hpp"
#include "eval/embedding.hpp"
#include "graph/scaling.hpp"
#include "model/towers.hpp"
#include "plan/plan.hpp"
#include "rank/ranker.hpp"

namespace krein {

class PairFeaturizer;
class Paths;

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

/// The one model that is trained, stored and asked. Rows are those of this rank's nodes.
struct Model {
  Model() = default;

  /// With no weights yet: a `Trainer` or `load_model` gives them.
  Model(const Comm& comm, Settings resolved);

  Settings settings;  ///< the record of the plan, and of how the files were read
  Plan plan;
  Towers towers;
  std::shared_ptr<Similarity> similarity;  ///< the towers'
  Ranker ranker;                           ///< fitted only if the plan has one, and there were edges to fit it to
  DataForm data;
  Scaling scaling;

  // A finished model has these too.
  Nodes nodes;
  Relations relations;
  Matrix<float> outputs;       ///< of the towers, centred
  Matrix<float> centre;        ///< one row: the mean source vector of the training nodes, before centring
  Matrix<float> exposure;      ///< see `Exposure`; no columns unless edges were sampled
  Buffer<double> eigenvalues;  ///< one for each coordinate, from the methods that have them
  Classifier classifier;       ///< of outputs before centring
  Path folder;                 ///< of its run, which has its graph; empty for a run in memory

  std::shared_ptr<Sketch> sketch;  ///< of the outputs, once it is being served

  bool reads_features() const { return towers.any(&EncoderTraits::reads_features); }

  /// Whether each node has a second vector, for its role as a target.
  bool has_context() const { return plan.towers.front().has_context && !plan.protocol.ignores_context; }

  /// Whether queries need the features of the graph's own nodes, which its run must then keep.
  bool keeps_features() const {
    return towers.any(&EncoderTraits::reads_edges) || (plan.has_ranker && reads_features());
  }

  Embedding embedding() const { return embedding(nodes.partition, outputs); }
  Embedding embedding(const Partition& partition, View<const float> rows) const {
    Embedding found = embedding_of(*similarity, partition, rows, plan.protocol.ignores_context);
    if (plan.is_typed()) found.relate = std::bind_front(&Towers::relate, &towers);
    if (rows.data == outputs.data && rows.rows == outputs.rows) found.sketch = sketch.get();
    return found;
  }

  /// A copy of the whole graph to follow paths in. The dataset stays in use. Collective.
  std::shared_ptr<const Paths> paths(const Comm& comm, const Dataset& dataset) const;

  /// What a ranker knows, from the graph that these outputs were trained on, and its `paths` if they are at hand. All
  /// stay in use. Collective.
  std::unique_ptr<PairFeaturizer> featurizer(const Comm& comm, const Dataset& dataset, View<const float> rows,
                                             std::shared_ptr<const Paths> known = {}) const;

  /// Centres the outputs on the mean over training nodes, where the similarity allows it. Collective.
  void centre_on(const Comm& comm, std::span<const Role> roles);
  void centre_rows(View<float> rows) const;

  /// Weight decay draws all fitted values towards zero. Where the similarity has biases, this moves them so that the
  /// errors on the training edges have a mean of zero again. Collective.
  void level_on(const Comm& comm, const Dataset& dataset);

  /// The labels of nodes with these centred outputs, if the model is supervised.
  Predictions predict(View<const float> rows) const;

  /// The outputs, centred in the same way, of nodes with these features as they were read, which it scales.
  Matrix<float> encode(Features& features) const;
};

io::Checksum save_model(const Comm& comm, const Model& model, const Path& path);

/// Each rank reads an even share of the nodes.
Model load_model(const Comm& comm, const Path& path);

/// The model of a finished run. Collective.
Model load_run(const Comm& comm, const Path& folder);

}  // namespace krein
