#include "support/formulas.hpp"

#include <cmath>
#include <numeric>
#include <set>

#include "core/error.hpp"
#include "core/random.hpp"

namespace krein::test {
namespace {

double dot(const Vector& y, const Vector& z) { return std::inner_product(y.begin(), y.end(), z.begin(), 0.0); }
double squared_distance(const Vector& y, const Vector& z) { return dot(y, y) + dot(z, z) - (2 * dot(y, z)); }
double softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }

Vector in_ball(Vector x) {
  const double time = std::sqrt(1 + dot(x, x));
  for (double& coordinate : x) coordinate /= 1 + time;
  return x;
}

/// Means, and then log variances.
double divergence(const Vector& y, const Vector& z) {
  const size_t dim = y.size() / 2;
  double sum = 0;
  for (size_t k = 0; k < dim; ++k) {
    sum += ((std::exp(y[dim + k]) + std::pow(y[k] - z[k], 2)) / std::exp(z[dim + k])) - 1 + z[dim + k] - y[dim + k];
  }
  return sum / 2;
}

/// Of one observed pair with score s, against the anchor's negatives, of which `drawn` were drawn.
double pair_loss(const LossSettings& loss, double s, double observed, const Vector& negatives, Index drawn) {
  const auto mean = [&](const auto& term) {
    double sum = 0;
    for (const double n : negatives) sum += term(n) / static_cast<double>(drawn);
    return sum;
  };
  const auto exponential = [](double n) { return std::exp(n); };
  const double k = *loss.negative_weight;
  if (*loss.kind == "logistic") return softplus(s) - (observed * s) + (k * mean(softplus));
  if (*loss.kind == "poisson") return -s + (k * mean(exponential));
  if (*loss.kind == "gaussian") return std::pow(s - observed, 2) + (k * mean([](double n) { return n * n; }));
  if (*loss.kind == "softmax") return std::log(std::exp(s) + (k * mean(exponential))) - s;
  if (*loss.kind == "ranking") return mean([&](double n) { return softplus(n - s); });
  fail("the tests have no formula for the loss '{}'", *loss.kind);
}

}  // namespace

Vectors widened(View<const float> rows) {
  Vectors wide;
  for (Index row = 0; row < rows.rows; ++row) wide.emplace_back(rows.row(row).begin(), rows.row(row).end());
  return wide;
}

double similarity_formula(const ModelSettings& model, const Vector& lambda, const Vector& y, const Vector& z) {
  const std::string& name = *model.similarity;
  if (name == "ips") return dot(y, z);
  if (name == "sips") return dot(y, z) - (y.back() * z.back()) + y.back() + z.back();
  if (name == "ipds" || name == "wips") {
    double sum = 0;
    for (size_t k = 0; k < y.size(); ++k) sum += lambda[k] * y[k] * z[k];
    return sum;
  }
  if (name == "cosine") return dot(y, z) / std::sqrt(dot(y, y) * dot(z, z));
  if (name == "euclidean") return -std::sqrt(squared_distance(y, z));
  if (name == "nsd") return -squared_distance(y, z);
  if (name == "poincare") {
    const Vector p = in_ball(y);
    const Vector q = in_ball(z);
    return -std::acosh(1 + (2 * squared_distance(p, q) / ((1 - dot(p, p)) * (1 - dot(q, q)))));
  }
  if (name == "lorentz") return -std::acosh(std::max(1.0, std::sqrt((1 + dot(y, y)) * (1 + dot(z, z))) - dot(y, z)));
  if (name == "kl") return -divergence(y, z);
  if (name == "jeffreys") return -divergence(y, z) - divergence(z, y);
  fail("the tests have no formula for the similarity '{}'", name);
}

std::vector<std::vector<Index>> negatives_of(const Block& block) {
  const NegativeLayout& layout = block.negatives;
  const std::set<Index> excluded(block.excluded.begin(), block.excluded.end());
  std::vector<std::vector<Index>> negatives(block.anchors.size());
  for (Index group = 0; group < layout.groups; ++group) {
    for (Index member = 0; member < layout.members; ++member) {
      const Index anchor = (group * layout.anchor_step) + (member * layout.stride);
      for (Index s = 0; s < layout.count && anchor < std::ssize(negatives); ++s) {
        if (excluded.contains((anchor * layout.count) + s)) continue;
        negatives[anchor].push_back(layout.first + (group * layout.negative_step) + (s * layout.stride));
      }
    }
  }
  return negatives;
}

double loss_formula(const Settings& settings, const Block& block, const Vectors& rows, const Vector& lambda) {
  const auto negatives = negatives_of(block);
  const Index anchors = std::ssize(block.anchors);
  double loss = 0;
  for (Index anchor = 0; anchor < anchors; ++anchor) {
    const auto score = [&](Index other) {
      return *settings.loss.scale * similarity_formula(settings.model, lambda, rows[anchor], rows[anchors + other]);
    };
    Vector rivals;
    for (const Index other : negatives[anchor]) rivals.push_back(score(other));
    for (Index pair = block.observed.offsets[anchor]; pair < block.observed.offsets[anchor + 1]; ++pair) {
      loss += block.weights[pair] * pair_loss(settings.loss, score(block.observed.columns[pair]),
                                              block.observed.value(pair), rivals, block.negatives.count);
    }
  }
  return loss;
}

Vector perceptron_formula(const std::vector<Vectors>& layers, Vector x, const Vectors& masks) {
  for (size_t l = 0; l < layers.size(); ++l) {
    Vector y = layers[l].back();
    for (size_t i = 0; i + 1 < layers[l].size(); ++i) {
      const double input = (l == 0 ? x[i] : std::max(x[i], 0.0)) * (masks.empty() ? 1 : masks[l][i]);
      const double* weights = layers[l][i].data();
      for (double& output : y) output += input * *weights++;
    }
    x = y;
  }
  return x;
}

double gradient_error(Vectors& point, const Vectors& gradient, const std::function<double()>& loss) {
  constexpr double kStep = 1e-7;
  const Vectors start = point;
  double size = 1e-12;
  for (const Vector& row : gradient) size += dot(row, row);
  double error = 0;
  for (const int direction : {0, 1}) {
    double slope = 0;
    for (const double sign : {1, -1}) {
      Random random(direction);
      for (size_t i = 0; i < point.size(); ++i) {
        for (size_t k = 0; k < point[i].size(); ++k) {
          const double along = random.symmetric(1);
          point[i][k] = start[i][k] + (sign * kStep * along);
          slope -= gradient[i][k] * along / 2;
        }
      }
      slope += sign * loss() / (2 * kStep);
    }
    error += std::abs(slope);
  }
  point = start;
  return error / std::sqrt(size);
}

double relative_error(const Vectors& a, const Vectors& b) {
  double error = a.size() == b.size() ? 0 : INFINITY;
  double size = 1e-30;
  for (size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    for (size_t k = 0; k < b[i].size(); ++k) error += std::pow(a[i].at(k) - b[i][k], 2);
    size += dot(b[i], b[i]);
  }
  return std::sqrt(error / size);
}

}  // namespace krein::test
