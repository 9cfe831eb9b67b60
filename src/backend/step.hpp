#pragma once

#include <memory>
#include <optional>

#include "backend/relation_step.hpp"
#include "core/lookahead.hpp"
#include "core/parallel.hpp"
#include "model/objective.hpp"
#include "model/tower.hpp"
#include "sample/batch.hpp"

namespace krein {

/// The processor's training step, whatever the sampler, encoder, similarity and loss. Once its buffers have grown it
/// allocates nothing.
class Step {
 public:
  /// For a tower that has begun.
  explicit Step(Tower& tower);

  /// Sends for what a coming step will need. Each step is then to be expected, in order, by the time that the one
  /// before it begins; what comes from other ranks is one step out of date. Collective.
  void expect(Index step, const Batch& batch);

  /// The expected steps will not be taken. Collective.
  void forget();

  /// The tower's replicated weights.
  std::vector<Parameter*> parameters() const;

  /// Encodes, scores and goes back; returns this rank's weighted sum of losses. Collective.
  double gradient(Index step, const Batch& batch);

  /// Exchanges the gradients and moves the weights at this share of the learning rate. Collective.
  void update(Index step, double rate_share);

  /// Of this rank's products so far.
  double flops() const { return tower_.encoder->flops() + scoring_flops_; }

 private:
  struct Worker {
    std::unique_ptr<Objective> objective;
    Buffer<float> d_lambda;
    double loss = 0;
  };

  struct Slots {
    Buffer<Node> all;  ///< each block's anchors and its others; then the labelled nodes
    Buffer<Index> block_starts;
  };

  const Slots& list_slots(Index step, const Batch& batch);

  Tower& tower_;
  std::optional<RelationStep> relations_;

  Lookahead<Slots> coming_;
  Buffer<const float*> rows_;
  Matrix<float> d_rows_;
  PerThread<Worker> workers_;
  double scoring_flops_ = 0;
};

}  // namespace krein
