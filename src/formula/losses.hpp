#pragma once

#include "formula/elementary.hpp"
#include "formula/loops.hpp"

// Negative log-likelihoods, which see scores and nothing of where they came from. s is the score of an observed pair
// and n that of a negative; k is the negatives' weight. `evaluate` returns the weighted loss and sets the gradients,
// and may overwrite the scores. Excluded negatives are given the score `kNeutral`, at which they add nothing.
namespace krein::formula {

/// The pairs of some anchors, as in a `Block`.
struct Pairs {
  Index anchors;
  const Index* offsets;  ///< of each anchor's observed pairs, from 0
  const float* values;   ///< for each observed pair, as are the next three
  const float* weights;
  float* s;
  float* d_s;

  Index negatives;  ///< of each anchor
  float negative_weight;
  const float* anchor_weights;
  float* n;  ///< anchors by negatives
  float* d_n;

  KREIN_PORTABLE Index observed() const { return offsets[anchors]; }
  KREIN_PORTABLE float* n_of(Index anchor) const { return n + (anchor * negatives); }
  KREIN_PORTABLE float* d_n_of(Index anchor) const { return d_n + (anchor * negatives); }
};

inline constexpr float kImpossible = -1e30F;

/// k mean f(n) for each anchor, where `term(n)` gives f and its derivative.
template <class Term>
KREIN_PORTABLE double over_negatives(auto loops, Pairs p, Term term) {
  if (p.negatives == 0) return 0;
  const float each = p.negative_weight / static_cast<float>(p.negatives);
  double loss = 0;
  for (Index anchor = 0; anchor < p.anchors; ++anchor) {
    const float weight = each * p.anchor_weights[anchor];
    loss += weight * loops.sum(p.negatives, [=, n = p.n_of(anchor), d_n = p.d_n_of(anchor)](Index i) {
      const auto [value, slope] = term(n[i]);
      d_n[i] = weight * slope;
      return value;
    });
  }
  return loss;
}

/// Binary cross-entropy of the logits s against values in [0, 1].
KREIN_PORTABLE float cross_entropy(auto loops, Pairs p) {
  return loops.sum(p.observed(), [=](Index i) {
    const Logistic term = logistic(p.s[i]);
    const float loss = p.weights[i] * (term.softplus - (p.values[i] * p.s[i]));
    p.d_s[i] = p.weights[i] * (term.sigmoid - p.values[i]);
    return loss;
  });
}

/// Bernoulli with a sigmoid: softplus(-s) + k mean softplus(n).
struct LogisticLoss {
  static constexpr auto kName = "logistic";
  static constexpr float kNeutral = kImpossible;

  KREIN_PORTABLE static double evaluate(auto loops, Pairs p) {
    return cross_entropy(loops, p) + over_negatives(loops, p, [](float n) { return logistic(n); });
  }
};

/// Poisson with an exponential: -s + k mean exp(n). An edge's count is in how often it is drawn.
struct PoissonLoss {
  static constexpr auto kName = "poisson";
  static constexpr float kNeutral = kImpossible;
  static constexpr float kMaxLogRate = 20;  ///< keeps the first steps of a badly scaled model finite

  KREIN_PORTABLE static double evaluate(auto loops, Pairs p) {
    loops.each(p.observed(), [=](Index i) { p.d_s[i] = -p.weights[i]; });
    return dot(loops, p.observed(), p.d_s, p.s) + over_negatives(loops, p, [](float n) {
             const float rate = exp(at_most(n, kMaxLogRate));
             return Two<float>{rate, rate};
           });
  }
};

/// Gaussian: (s - w)^2 + k mean n^2.
struct GaussianLoss {
  static constexpr auto kName = "gaussian";
  static constexpr float kNeutral = 0;

  KREIN_PORTABLE static double evaluate(auto loops, Pairs p) {
    const float observed = loops.sum(p.observed(), [=](Index i) {
      const float error = p.s[i] - p.values[i];
      const float weighted = p.weights[i] * error;
      p.d_s[i] = 2 * weighted;
      return weighted * error;
    });
    return observed + over_negatives(loops, p, [](float n) { return Two<float>{n * n, 2 * n}; });
  }
};

/// The observed pair against the negatives: -log(e^s / (e^s + Z)) = softplus(log Z - s), with Z = k mean exp(n).
struct SoftmaxLoss {
  static constexpr auto kName = "softmax";
  static constexpr float kNeutral = kImpossible;

  KREIN_PORTABLE static double evaluate(auto loops, Pairs p) {
    const float each = p.negative_weight / static_cast<float>(p.negatives);
    for (Index anchor = 0; anchor < p.anchors; ++anchor) {
      float* n = p.n_of(anchor);
      const float highest = loops.max(p.negatives, [=](Index i) { return n[i]; });
      const float sum =
          loops.sum(p.negatives, [=, d_n = p.d_n_of(anchor)](Index i) { return d_n[i] = exp(n[i] - highest); });
      const float log_z = at_least(highest + std::log(each * sum), -1e6F);  // all may be excluded
      for (Index pair = p.offsets[anchor]; pair < p.offsets[anchor + 1]; ++pair) p.s[pair] -= log_z;
      n[0] = sum;
    }
    const double loss = cross_entropy(loops, p);
    for (Index anchor = 0; anchor < p.anchors; ++anchor) {
      float d_log_z = 0;
      for (Index pair = p.offsets[anchor]; pair < p.offsets[anchor + 1]; ++pair) d_log_z -= p.d_s[pair];
      const float factor = d_log_z / p.n_of(anchor)[0];
      loops.each(p.negatives, [=, d_n = p.d_n_of(anchor)](Index i) { d_n[i] *= factor; });
    }
    return loss;
  }
};

/// Pairwise ranking: mean softplus(n - s), a smooth bound on 1 - AUC.
struct RankingLoss {
  static constexpr auto kName = "ranking";
  static constexpr float kNeutral = kImpossible;

  KREIN_PORTABLE static double evaluate(auto loops, Pairs p) {
    double loss = 0;
    for (Index anchor = 0; anchor < p.anchors; ++anchor) {
      const float* n = p.n_of(anchor);
      float* d_n = p.d_n_of(anchor);
      loops.each(p.negatives, [=](Index i) { d_n[i] = 0; });
      for (Index pair = p.offsets[anchor]; pair < p.offsets[anchor + 1]; ++pair) {
        const float weight = p.weights[pair] / static_cast<float>(p.negatives);
        const auto [softplus, sigmoid] = loops.sums(p.negatives, [=, s = p.s[pair]](Index i) {
          const Logistic term = logistic(n[i] - s);
          d_n[i] += weight * term.sigmoid;
          return Two<float>{term.softplus, term.sigmoid};
        });
        p.d_s[pair] = -weight * sigmoid;
        loss += weight * softplus;
      }
    }
    return loss;
  }
};

using Losses = List<LogisticLoss, PoissonLoss, GaussianLoss, SoftmaxLoss, RankingLoss>;

}  // namespace krein::formula
