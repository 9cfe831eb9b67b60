#include "model/loss.hpp"

#include <array>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "kernel/vector.hpp"

// s is the score of an observed pair and n that of a negative; k is the negatives' weight.
namespace krein {
namespace {

/// Calls `term(scores, gradient, weight of each)` for each anchor's negatives, and sums the weighted results.
template <class Term>
double sum_over_negatives(const Block& block, float negative_weight, PairValues scores, PairValues gradient,
                          const Term& term) {
  if (scores.negatives.cols == 0) return 0;
  const float each = negative_weight / static_cast<float>(scores.negatives.cols);
  double loss = 0;
  for (Index anchor = 0; anchor < scores.negatives.rows; ++anchor) {
    const float weight = each * block.anchor_weights[anchor];
    loss += weight * term(scores.negatives.row(anchor), gradient.negatives.row(anchor), weight);
  }
  return loss;
}

/// Bernoulli with a sigmoid: softplus(-s) + k mean softplus(n).
double logistic(const Block& block, float negative_weight, PairValues scores, PairValues gradient) {
  std::ranges::fill(gradient.negatives.flat(), 0.0F);
  return kernel::cross_entropy(gradient.observed, scores.observed, block.observed.values, block.weights) +
         sum_over_negatives(block, negative_weight, scores, gradient, [](kernel::In n, kernel::Out d_n, float weight) {
           return kernel::add_sigmoid(d_n, n, 0, weight).softplus;
         });
}

/// Poisson with an exponential: -s + k mean exp(n). An edge's count is in how often it is drawn.
double poisson(const Block& block, float negative_weight, PairValues scores, PairValues gradient) {
  constexpr float kMaxLogRate = 20;  // keeps the first steps of a badly scaled model finite
  for (float& score : scores.negatives.flat()) score = std::min(score, kMaxLogRate);
  kernel::scale(gradient.observed, -1, block.weights);
  return kernel::dot(gradient.observed, scores.observed) +
         sum_over_negatives(block, negative_weight, scores, gradient, [](kernel::In n, kernel::Out d_n, float weight) {
           const float sum = kernel::exponentiate(d_n, n);
           kernel::scale(d_n, weight, d_n);
           return sum;
         });
}

/// Gaussian: (s - w)^2 + k mean n^2.
double gaussian(const Block& block, float negative_weight, PairValues scores, PairValues gradient) {
  const kernel::Out twice_error = scores.observed;
  kernel::blend(twice_error, 2, scores.observed, -2, block.observed.values);
  kernel::multiply(gradient.observed, twice_error, block.weights);
  return (kernel::dot(gradient.observed, twice_error) / 4) +
         sum_over_negatives(block, negative_weight, scores, gradient, [](kernel::In n, kernel::Out d_n, float weight) {
           kernel::scale(d_n, 2 * weight, n);
           return kernel::dot(n, n);
         });
}

/// The observed pair against the negatives: -log(e^s / (e^s + Z)) = softplus(log Z - s), with Z = k mean exp(n).
double softmax(const Block& block, float negative_weight, PairValues scores, PairValues gradient) {
  const float each = negative_weight / static_cast<float>(scores.negatives.cols);
  for (Index anchor = 0; anchor < scores.negatives.rows; ++anchor) {
    const kernel::Out n = scores.negatives.row(anchor);
    const float highest = kernel::maximum(n);
    const float sum = kernel::exponentiate(gradient.negatives.row(anchor), n, highest);
    const float log_z = std::max(highest + std::log(each * sum), -1e6F);  // all may be excluded
    const auto [begin, end] = block.observed.range(anchor);
    for (Index pair = begin; pair < end; ++pair) scores.observed[pair] -= log_z;
    n[0] = sum;
  }
  const double loss = kernel::cross_entropy(gradient.observed, scores.observed, block.observed.values, block.weights);
  for (Index anchor = 0; anchor < scores.negatives.rows; ++anchor) {
    const auto [begin, end] = block.observed.range(anchor);
    const float d_log_z = -std::reduce(gradient.observed.begin() + begin, gradient.observed.begin() + end);
    kernel::scale(gradient.negatives.row(anchor), d_log_z / scores.negatives(anchor, 0),
                  gradient.negatives.row(anchor));
  }
  return loss;
}

/// Pairwise ranking: mean softplus(n - s), a smooth bound on 1 - AUC.
double ranking(const Block& block, float /*negative_weight*/, PairValues scores, PairValues gradient) {
  std::ranges::fill(gradient.negatives.flat(), 0.0F);
  double loss = 0;
  for (Index anchor = 0; anchor < scores.negatives.rows; ++anchor) {
    const auto [begin, end] = block.observed.range(anchor);
    for (Index pair = begin; pair < end; ++pair) {
      const float weight = block.weights[pair] / static_cast<float>(scores.negatives.cols);
      const auto sums = kernel::add_sigmoid(gradient.negatives.row(anchor), scores.negatives.row(anchor),
                                            scores.observed[pair], weight);
      gradient.observed[pair] = -weight * sums.sigmoid;
      loss += weight * sums.softplus;
    }
  }
  return loss;
}

constexpr float kImpossible = -1e30F;

constexpr std::array kLosses{
    Loss{"logistic", kImpossible, logistic}, Loss{"poisson", kImpossible, poisson}, Loss{"gaussian", 0, gaussian},
    Loss{"softmax", kImpossible, softmax},   Loss{"ranking", kImpossible, ranking},
};

}  // namespace

std::vector<std::string> loss_names() {
  std::vector<std::string> names(kLosses.size());
  std::ranges::transform(kLosses, names.begin(), &Loss::name);
  return names;
}

const Loss& find_loss(std::string_view name) {
  const auto* const found = std::ranges::find(kLosses, name, &Loss::name);
  if (found == kLosses.end()) fail("unknown loss '{}'", name);
  return *found;
}

}  // namespace krein
