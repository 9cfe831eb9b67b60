#pragma once

#include <optional>

#include "core/parallel.hpp"
#include "graph/placement.hpp"
#include "model/classifier.hpp"
#include "model/encoder.hpp"
#include "model/objective.hpp"
#include "optim/parameter.hpp"

namespace krein {

/// The one training step, whatever the sampler, encoder, similarity and loss. It owns the weights. Once its buffers
/// have grown it allocates nothing.
class Step {
 public:
  /// With a placement, batches are in its numbering.
  Step(const Comm& comm, const Settings& settings, const Dataset& dataset, Similarity& similarity,
       const Placement* placement = nullptr);

  /// Encodes, scores and goes back; returns this rank's weighted sum of losses. Collective.
  double gradient(Index step, const Batch& batch);

  /// Exchanges the gradients and moves the weights at this share of the learning rate. Collective.
  void update(Index step, double rate_share);

  /// Held-out edges or nodes have joined the dataset. Collective.
  void dataset_changed();

  Encoder& encoder() { return *encoder_; }

  /// Without classes unless the run is supervised.
  Classifier classifier() const { return labels_ ? labels_->classifier() : Classifier(); }

  /// The weights and the optimizer's state. After writing to them, call `refresh`. Collective.
  Tensors tensors();
  void refresh();

  /// Of this rank's products so far.
  double flops() const { return encoder_->flops() + scoring_flops_; }

 private:
  struct Worker {
    std::unique_ptr<Objective> objective;
    Buffer<float> d_lambda;
    double loss = 0;
  };

  void list_slots(const Batch& batch, std::span<const Node> labelled);

  const Settings& settings_;
  Similarity& similarity_;
  OutputShape shape_;
  std::unique_ptr<Encoder> encoder_;
  std::optional<Parameter> lambda_;
  std::optional<LabelLoss> labels_;

  Buffer<Node> slots_;  ///< each block's anchors and its others; then the labelled nodes
  Buffer<Index> block_starts_;
  Buffer<const float*> rows_;
  Matrix<float> d_rows_;
  PerThread<Worker> workers_;
  double scoring_flops_ = 0;
};

}  // namespace krein
