#pragma once

#include "backend/device/encoder.hpp"
#include "backend/device/weights.hpp"
#include "formula/operators.hpp"
#include "formula/similarity.hpp"

namespace krein::device {

/// As `RelationStep`, for a whole batch.
class Relating {
 public:
  virtual ~Relating() = default;

  /// The same vectors, with the anchors' moved by their relations.
  virtual SlotVectors forward(const FlatBatch& batch, SlotVectors vectors) = 0;

  /// Turns the gradient of those into that of the encoder's vectors, and moves the weights.
  virtual void descend(Index step, double rate_share, const FlatBatch& batch, float* d_slots) = 0;
};

template <class Formula>
class RelatingBy final : public Relating {
 public:
  RelatingBy(const Recipe& recipe, const formula::Shape& shape, State& state)
      : recipe_(recipe),
        shape_(shape),
        dim_(shape.width - shape.biases),
        weights_(state, recipe.relations.tensor, recipe.relations.count, Formula::weights(dim_)) {}

  /// What a thread needs to know of the anchors.
  struct Heads {
    SlotVectors vectors;
    const Node* relations;
    const float* weights;
    Index count;  ///< of a relation's weights
    Index dim;
    Manifold manifold;

    KREIN_PORTABLE formula::Operand of(Index i) const {
      return {dim, manifold, vectors.of(i), weights + (relations[i] * count)};
    }
  };

  SlotVectors forward(const FlatBatch& batch, SlotVectors vectors) override {
    heads_ = {vectors, batch.relations, weights_.value.data(), weights_.cols, dim_, shape_.manifold};
    float* moved = moved_.resize(batch.size() * vectors.width);
    Node* places = places_.resize(batch.size());
    for_each(moved_.size(),
             [=] KREIN_ON_CARD(Index i) { moved[i] = vectors.of(i / vectors.width)[i % vectors.width]; });
    for_each(batch.size(), [=, heads = heads_] KREIN_ON_CARD(Index i) {
      places[i] = static_cast<Node>(i);
      if (i < batch.anchors()) Formula::apply(formula::PlainLoops(), heads.of(i), moved + (i * vectors.width));
    });
    return {moved, places, vectors.width};
  }

  void descend(Index step, double rate_share, const FlatBatch& batch, float* d_slots) override {
    pull(batch, d_slots);
    float* gradient = weights_.gradient.assign(batch.touched_count * weights_.cols, 0);

    const Runs::View runs = runs_.sort(batch.relations, batch.anchors(), weights_.rows);
    float* sums = sums_.resize(runs.count * weights_.cols);
    sum_runs(runs, runs.count, d_weights_.data(), weights_.cols, sums);
    for_each(sums_.size(), [=, width = weights_.cols] KREIN_ON_CARD(Index i) {
      const Node relation = runs.keys[i / width];
      if (relation != kNone)
        gradient[(lower_bound(batch.touched, 0, batch.touched_count, relation) * width) + (i % width)] += sums[i];
    });
    weights_.descend(recipe_.peers, formula::AdamStep::at(step, rate_share * recipe_.relations.rate, 0), batch.touched);
  }

  /// Leaves each anchor's gradient of its relation's weights in `d_weights_`. Public, since nvcc takes no lambda from a
  /// private method.
  void pull(const FlatBatch& batch, float* d_slots) {
    for_each(batch.anchors(), [=, heads = heads_, scratch = moved_.data(), n3 = recipe_.relations.n3,
                               d_weights =
                                   d_weights_.assign(batch.anchors() * weights_.cols, 0)] KREIN_ON_CARD(Index i) {
      const formula::PlainLoops loops;
      const Index width = heads.vectors.width;
      const formula::Operand x = heads.of(i);
      const formula::OperandGradient d{d_slots + (i * width), d_weights + (i * heads.count)};
      float* d_moved = scratch + (i * width);
      for (Index k = 0; k < width; ++k) d_moved[k] = d.y[k];
      Formula::pull(loops, x, d_moved, d);

      const float strength = n3 * batch.weights[i];
      const Index tail = batch.anchors() + i;
      formula::add_n3(loops, Formula::kIsComplex, strength, x.dim, x.y, d.y);
      formula::add_n3(loops, Formula::kIsComplex, strength, x.dim, heads.vectors.of(tail), d_slots + (tail * width));
      formula::add_n3(loops, Formula::kIsComplex, strength, Formula::kIsPenalized ? heads.count : 0, x.w, d.w);
    });
  }

 private:
  const Recipe& recipe_;
  formula::Shape shape_;
  Index dim_;
  Weights weights_;
  Heads heads_{};
  Runs runs_;
  Array<float> moved_, d_weights_, sums_;
  Array<Node> places_;
};

/// A batch of triples that the host has drawn.
class GivenBatch {
 public:
  const FlatBatch& take(const DrawnTriples& drawn, Index negatives) {
    batch_ = {drawn.groups, drawn.members, negatives, slots_.upload(drawn.slots), weights_.upload(drawn.weights)};
    batch_.values = values_.assign(batch_.anchors(), 1);
    batch_.excluded = excluded_.assign(batch_.anchors() * negatives, false);
    batch_.relations = relations_.upload(drawn.relations);
    batch_.corrections = corrections_.upload(drawn.corrections);
    batch_.own_negatives = own_negatives_.upload(drawn.own_negatives);
    batch_.touched = touched_.upload(drawn.touched);
    batch_.touched_count = touched_.size();
    for_each(std::ssize(drawn.excluded), [b = batch_, pairs = listed_.upload(drawn.excluded)] KREIN_ON_CARD(Index i) {
      b.excluded[pairs[i]] = true;
    });
    return batch_;
  }

 private:
  FlatBatch batch_;
  Array<Node> slots_, relations_, touched_;
  Array<float> weights_, values_, corrections_;
  Array<Index> own_negatives_, listed_;
  Array<bool> excluded_;
};

}  // namespace krein::device
