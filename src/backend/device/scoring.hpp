#pragma once

#include "backend/device/encoder.hpp"
#include "formula/losses.hpp"
#include "formula/similarity.hpp"

namespace krein::device {

/// A number for each pair of a batch: the observed ones, and then the negatives anchor by anchor.
struct Scores {
  float* values;
  float* gradient;
};

/// Adds each anchor's loss to `losses`, and sets the gradient.
template <class Loss>
void evaluate(const FlatBatch& batch, float negative_weight, Scores scores, double* losses) {
  const Index anchors = batch.anchors();
  for_each(anchors * batch.negatives, [=] KREIN_ON_CARD(Index pair) {
    const Index anchor = pair / batch.negatives;
    const Index group = anchor / batch.members;
    const Index s = pair % batch.negatives;
    if (batch.corrections != nullptr && (s != anchor % batch.members || s >= batch.own_negatives[group]))
      scores.values[anchors + pair] += batch.corrections[(2 * anchors) + (group * batch.negatives) + s];
    if (batch.excluded[pair]) scores.values[anchors + pair] = Loss::kNeutral;
  });
  for_each(anchors, [=] KREIN_ON_CARD(Index i) {
    if (batch.corrections != nullptr) scores.values[i] += batch.corrections[anchors + i];
    const Index offsets[] = {0, 1};
    const Index first = anchors + (i * batch.negatives);
    losses[i] +=
        Loss::evaluate(formula::PlainLoops(), {1, offsets, batch.values + i, batch.weights + i, scores.values + i,
                                               scores.gradient + i, batch.negatives, negative_weight, batch.weights + i,
                                               scores.values + first, scores.gradient + first});
  });
}

/// The products of the lifts, which have a row for each slot. A group's negatives take one matrix product.
template <class Real>
void multiply_lifts(const FlatBatch& batch, Index width, const Real* lifts, Real* products) {
  const Index anchors = batch.anchors();
  for_each(anchors, [=] KREIN_ON_CARD(Index i) {
    const Real* left = lifts + (i * width);
    const Real* right = left + (anchors * width);
    products[i] = formula::PlainLoops::sum(width, [=](Index k) { return left[k] * right[k]; });
  });
  multiply<Real>({batch.members, batch.negatives, width, lifts, false, lifts + (2 * anchors * width), true,
                  products + anchors, batch.groups});
}

template <class Real>
void multiply_back(const FlatBatch& batch, Index width, const Real* lifts, const Real* d_products, Real* d_lifts) {
  const Index side = batch.anchors() * width;
  const Real* d_negatives = d_products + batch.anchors();
  multiply<Real>(
      {batch.members, width, batch.negatives, d_negatives, false, lifts + (2 * side), false, d_lifts, batch.groups});
  multiply<Real>(
      {batch.negatives, width, batch.members, d_negatives, true, lifts, false, d_lifts + (2 * side), batch.groups});
  for_each(side, [=] KREIN_ON_CARD(Index i) {
    d_lifts[i] += d_products[i / width] * lifts[side + i];
    d_lifts[side + i] = d_products[i / width] * lifts[i];
  });
}

/// As `Objective`, for a whole batch: lift, multiply, link, loss, and the same backwards.
class Scoring {
 public:
  struct Gradient {
    float* slots;
    float* lambda;  ///< a row for each anchor, to be added to
  };

  virtual ~Scoring() = default;
  virtual void score(const FlatBatch& batch, SlotVectors vectors, const float* lambda, Gradient d, double* losses) = 0;
};

using Evaluate = void (*)(const FlatBatch& batch, float negative_weight, Scores scores, double* losses);

template <class Formula>
class ScoringBy final : public Scoring {
 public:
  using Real = typename Formula::Real;

  ScoringBy(const Recipe& recipe, Evaluate loss) : recipe_(recipe), loss_(loss) {}

  void score(const FlatBatch& batch, SlotVectors vectors, const float* lambda, Gradient d, double* losses) override {
    const Index dim = recipe_.dim;
    const Index width = Formula::shape(dim).lifted;
    const Index anchors = batch.anchors();
    const Index pairs = anchors * (1 + batch.negatives);
    const float scale = recipe_.scale;
    Real* lifts = lifts_.resize(batch.size() * width);
    Real* d_lifts = d_lifts_.resize(batch.size() * width);
    Real* products = products_.resize(pairs);
    const Scores scores{scores_.resize(pairs), d_scores_.resize(pairs)};

    for_each(batch.size(), [=] KREIN_ON_CARD(Index i) {
      const formula::Row row{i < anchors ? Side::kLeft : Side::kRight, dim, vectors.of(i), lambda};
      Formula::lift(formula::PlainLoops(), row, lifts + (i * width));
    });
    multiply_lifts(batch, width, lifts, products);

    // Each product gives way to its score's slope, and then to its own gradient.
    for_each(pairs, [=] KREIN_ON_CARD(Index i) {
      const formula::Linked linked = Formula::link(static_cast<float>(products[i]));
      scores.values[i] = scale * linked.score;
      products[i] = scale * linked.slope;
    });
    loss_(batch, recipe_.negative_weight, scores, losses);
    for_each(pairs, [=] KREIN_ON_CARD(Index i) { products[i] *= scores.gradient[i]; });

    multiply_back(batch, width, lifts, products, d_lifts);
    for_each(batch.size(), [=] KREIN_ON_CARD(Index i) {
      const formula::Row row{i < anchors ? Side::kLeft : Side::kRight, dim, vectors.of(i), lambda};
      float* d_lambda = i < anchors && d.lambda != nullptr ? d.lambda + (i * dim) : nullptr;
      Formula::pull(formula::PlainLoops(), row, d_lifts + (i * width), {d.slots + (i * vectors.width), d_lambda});
    });
  }

 private:
  const Recipe& recipe_;
  Evaluate loss_;
  Array<Real> lifts_, d_lifts_, products_;
  Array<float> scores_, d_scores_;
};

}  // namespace krein::device
