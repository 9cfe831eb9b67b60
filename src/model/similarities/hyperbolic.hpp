#pragma once

#include <cmath>

#include "model/similarities/by_row.hpp"

// Nickel and Kiela 2017 and 2018. The ball and the hyperboloid are one space in two charts, so both train in the
// hyperboloid's space coordinates x, which any encoder's output is a valid value of, and differ in what they publish.
namespace krein {

/// Minus the distance, arcosh(t t' - <x, x'>) with t = sqrt(1 + |x|^2). The product is 1 minus that argument, so that
/// it can be rounded to float without losing close pairs.
struct Hyperbolic : ByRow<Hyperbolic, double> {
  Hyperbolic(const SimilaritySpec& s, Index published)
      : ByRow({s.dim, s.dim + 2, published, 0, Manifold::kHyperboloid}) {}

  static double time(kernel::In x) {
    double square = 0;
#pragma omp simd reduction(+ : square)
    for (size_t k = 0; k < x.size(); ++k) square += double{x[k]} * x[k];  // NOLINT(modernize-loop-convert)
    return std::sqrt(1 + square);
  }
  static double time_sign(Side side) { return side == Side::kLeft ? -1 : 1; }

  static void lift_row(Side side, kernel::In x, std::span<double> lifted) {
    kernel::convert(lifted.first(x.size()), x);
    lifted[x.size()] = time_sign(side) * time(x);
    lifted.back() = 1;
  }

  static void pull_row(Side side, Pull<double> row) {
    const double through_time = time_sign(side) * row.d_lifted[row.y.size()] / time(row.y);
#pragma omp simd
    for (size_t k = 0; k < row.y.size(); ++k)
      row.d_y[k] = static_cast<float>(row.d_lifted[k] + (through_time * row.y[k]));
  }

  bool link(kernel::Out products, kernel::Out slopes) const override {
    kernel::negative_arcosh(products, slopes);
    return true;
  }
};

/// Publishes x / (1 + t), in the unit ball.
struct Poincare final : Hyperbolic {
  explicit Poincare(const SimilaritySpec& s) : Hyperbolic(s, s.dim) {}

  void publish(kernel::In x, std::span<double> out) const override {
    std::ranges::transform(x, out.begin(), [t = time(x)](double coordinate) { return coordinate / (1 + t); });
  }
};

/// Publishes (t, x).
struct Lorentz final : Hyperbolic {
  explicit Lorentz(const SimilaritySpec& s) : Hyperbolic(s, s.dim + 1) {}

  void publish(kernel::In x, std::span<double> out) const override {
    out[0] = time(x);
    std::ranges::copy(x, out.begin() + 1);
  }
};

}  // namespace krein
