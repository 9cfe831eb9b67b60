#pragma once

#include <cmath>
#include <numeric>

#include "model/similarities/by_row.hpp"

// Diagonal Gaussians (Vilnis and McCallum 2015; Bojchevski and Günnemann 2018). y is the means m and then the log
// variances s; with v = exp(s),
//
//   -KL(y || y') = sum (v + m^2) (-1 / 2v')  +  m m'/v'  +  (s + 1) / 2  -  (m'^2/v' + s') / 2.
namespace krein {

template <class Formula>
struct Gaussian : ByRow<Formula> {
  /// Log variances are clamped to this, within which the terms above cancel well enough in float.
  static constexpr float kMaxLog = 6;

  Gaussian(const SimilaritySpec& s, Index divergences)
      : ByRow<Formula>({2 * s.dim, divergences * ((2 * s.dim) + 2), s.dim, s.dim}) {}

  static float clamped(float log_variance) { return std::clamp(log_variance, -kMaxLog, kMaxLog); }

  /// Sets `out` to v on the left and to 1/v on the right, and returns the sum of its logarithms.
  static float spreads(Side side, kernel::In y, kernel::Out out) {
    const float sign = side == Side::kLeft ? 1 : -1;
    std::ranges::transform(y.last(out.size()), out.begin(), [&](float s) { return sign * clamped(s); });
    const float sum = std::reduce(out.begin(), out.end());
    kernel::exponentiate(out, out);
    return sum;
  }

  static void lift_divergence(Side side, kernel::In y, kernel::Out lifted) {
    const size_t dim = y.size() / 2;
    const kernel::In m = y.first(dim);
    const kernel::Out second = lifted.first(dim);
    const kernel::Out first = lifted.subspan(dim, dim);
    const float log_sum = spreads(side, y, second);
    if (side == Side::kLeft) {
      kernel::multiply_add(second, m, m);
      copy_row(m, first.data());
      set_own_term(side, lifted, (log_sum + static_cast<float>(dim)) / 2);
    } else {
      kernel::multiply(first, m, second);
      kernel::scale(second, -0.5F, second);
      set_own_term(side, lifted, (log_sum - kernel::dot(m, first)) / 2);
    }
  }

  static void pull_divergence(Side side, kernel::In y, kernel::In d_lifted, kernel::Out d_y) {
    const size_t dim = y.size() / 2;
    const float d_own = own_term(side, d_lifted);
    spreads(side, y, d_y.last(dim));
#pragma omp simd
    for (size_t k = 0; k < dim; ++k) {
      const float m = y[k];
      const float spread = d_y[dim + k];
      const float d_second = d_lifted[k];
      const float d_first = d_lifted[dim + k];
      const float d_log = side == Side::kLeft
                              ? (spread * d_second) + (d_own / 2)
                              : (spread * (d_second + (m * m * d_own) - (2 * m * d_first)) / 2) - (d_own / 2);
      d_y[k] = side == Side::kLeft ? (2 * m * d_second) + d_first : spread * (d_first - (m * d_own));
      d_y[dim + k] = std::abs(y[dim + k]) < kMaxLog ? d_log : 0;
    }
  }

  void publish(kernel::In y, std::span<double> out) const override {
    for (size_t k = 0; k < y.size(); ++k) out[k] = k < y.size() / 2 ? y[k] : std::exp(clamped(y[k]));
  }
};

/// -KL(y || y')
struct Kl final : Gaussian<Kl> {
  explicit Kl(const SimilaritySpec& s) : Gaussian(s, 1) { is_symmetric = false; }

  static void lift_row(Side side, kernel::In y, kernel::Out lifted) { lift_divergence(side, y, lifted); }
  static void pull_row(Side side, Pull<float> row) { pull_divergence(side, row.y, row.d_lifted, row.d_y); }
};

/// -KL(y || y') - KL(y' || y): the second half of the lift plays the other side.
struct Jeffreys final : Gaussian<Jeffreys> {
  explicit Jeffreys(const SimilaritySpec& s) : Gaussian(s, 2) {}

  static Side other(Side side) { return side == Side::kLeft ? Side::kRight : Side::kLeft; }

  static void lift_row(Side side, kernel::In y, kernel::Out lifted) {
    lift_divergence(side, y, lifted.first(lifted.size() / 2));
    lift_divergence(other(side), y, lifted.last(lifted.size() / 2));
  }

  static void pull_row(Side side, Pull<float> row) {
    thread_local Buffer<float> reversed;
    reversed.resize(row.y.size());
    pull_divergence(side, row.y, row.d_lifted.first(row.d_lifted.size() / 2), row.d_y);
    pull_divergence(other(side), row.y, row.d_lifted.last(row.d_lifted.size() / 2), reversed);
    kernel::blend(row.d_y, 1, row.d_y, 1, reversed);
  }
};

}  // namespace krein
