#pragma once

#include "formula/similarity.hpp"

// Nickel and Kiela 2017 and 2018. The ball and the hyperboloid are one space in two charts, so both train in the
// hyperboloid's space coordinates x, which any encoder's output is a valid value of, and differ in what they publish.
namespace krein::formula {

/// Minus the distance, arcosh(t t' - <x, x'>) with t = sqrt(1 + |x|^2). The product is 1 minus that argument, so that
/// it can be rounded to float without losing close pairs.
struct Hyperbolic : SimilarityDefaults {
  using Real = double;
  static constexpr Family kFamily = Family::kHyperbolic;
  static constexpr bool kHasLink = true;

  KREIN_PORTABLE static double time(auto loops, Index dim, const float* x) {
    return std::sqrt(1 + loops.sum(dim, [=](Index k) { return double{x[k]} * x[k]; }));
  }
  KREIN_PORTABLE static double signed_time(auto loops, Row row) {
    return (row.is_left() ? -1 : 1) * time(loops, row.dim, row.y);
  }

  KREIN_PORTABLE static void lift(auto loops, Row row, double* lifted) {
    const double t = signed_time(loops, row);
    loops.each(row.dim, [=](Index k) { lifted[k] = row.y[k]; });
    lifted[row.dim] = t;
    lifted[row.dim + 1] = 1;
  }

  KREIN_PORTABLE static void pull(auto loops, Row row, const double* d_lifted, RowGradient d) {
    const double through_time = d_lifted[row.dim] / signed_time(loops, row);
    loops.each(row.dim, [=](Index k) { d.y[k] = static_cast<float>(d_lifted[k] + (through_time * row.y[k])); });
  }

  /// With u = cosh d - 1: sinh d = sqrt(u (u + 2)) and d = log(1 + u + sinh d), both exact for small d.
  KREIN_PORTABLE static Linked link(float product) {
    const float u = at_most(at_least(-product, 0.0F), 1e19F);
    const float sinh = std::sqrt(u * (u + 2));
    return {-log1p(u + sinh), 1 / at_least(sinh, kLeastDistance)};
  }
};

/// Publishes x / (1 + t), in the unit ball.
struct Poincare : Hyperbolic {
  static constexpr auto kName = "poincare";
  static Shape shape(Index dim) { return {dim, dim + 2, dim, 0, Manifold::kHyperboloid}; }

  static void publish(Index dim, const float* x, double* out) {
    const double t = time(PlainLoops(), dim, x);
    for (Index k = 0; k < dim; ++k) out[k] = x[k] / (1 + t);
  }
};

/// Publishes (t, x).
struct Lorentz : Hyperbolic {
  static constexpr auto kName = "lorentz";
  static Shape shape(Index dim) { return {dim, dim + 2, dim + 1, 0, Manifold::kHyperboloid}; }

  static void publish(Index dim, const float* x, double* out) {
    out[0] = time(PlainLoops(), dim, x);
    Hyperbolic::publish(dim, x, out + 1);
  }
};

}  // namespace krein::formula
