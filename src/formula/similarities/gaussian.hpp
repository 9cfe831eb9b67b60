#pragma once

#include "formula/similarity.hpp"

// Diagonal Gaussians (Vilnis and McCallum 2015; Bojchevski and Günnemann 2018). y is the means m and then the log
// variances s; with v = exp(s),
//
//   -KL(y || y') = sum (v + m^2) (-1 / 2v')  +  m m'/v'  +  (s + 1) / 2  -  (m'^2/v' + s') / 2.
namespace krein::formula {

/// -KL(y || y')
struct Kl : SimilarityDefaults {
  static constexpr auto kName = "kl";
  static constexpr Family kFamily = Family::kDistance;
  static constexpr bool kIsSymmetric = false;
  static Shape shape(Index dim) { return {2 * dim, (2 * dim) + 2, dim, dim}; }

  /// Log variances are clamped to this, within which the terms above cancel well enough in float.
  static constexpr float kMaxLog = 6;
  KREIN_PORTABLE static float clamped(float s) { return at_most(at_least(s, -kMaxLog), kMaxLog); }

  KREIN_PORTABLE static void lift(auto loops, Row row, float* lifted) {
    const float* m = row.y;
    const float* s = row.y + row.dim;
    float* first = lifted + row.dim;
    const auto left = [=](Index k) {
      lifted[k] = exp(clamped(s[k])) + (m[k] * m[k]);
      first[k] = m[k];
      return clamped(s[k]) + 1;
    };
    const auto right = [=](Index k) {
      const float precision = exp(-clamped(s[k]));
      lifted[k] = -precision / 2;
      first[k] = m[k] * precision;
      return -clamped(s[k]) - (m[k] * m[k] * precision);
    };
    row.set_own_term(lifted, 2 * row.dim, (row.is_left() ? loops.sum(row.dim, left) : loops.sum(row.dim, right)) / 2);
  }

  KREIN_PORTABLE static void add_pull(auto loops, Row row, const float* d_lifted, float* d_m) {
    const float* m = row.y;
    const float* s = row.y + row.dim;
    const float* d_first = d_lifted + row.dim;
    const float d_own = d_lifted[row.own_term(2 * row.dim)];
    float* d_s = d_m + row.dim;
    const auto add = [=](Index k, float to_m, float to_s) {
      d_m[k] += to_m;
      d_s[k] += std::abs(s[k]) < kMaxLog ? to_s : 0;
    };
    const auto left = [=](Index k) {
      add(k, (2 * m[k] * d_lifted[k]) + d_first[k], (exp(clamped(s[k])) * d_lifted[k]) + (d_own / 2));
    };
    const auto right = [=](Index k) {
      const float precision = exp(-clamped(s[k]));
      add(k, precision * (d_first[k] - (m[k] * d_own)),
          ((precision * (d_lifted[k] + (m[k] * m[k] * d_own) - (2 * m[k] * d_first[k]))) - d_own) / 2);
    };
    row.is_left() ? loops.each(row.dim, left) : loops.each(row.dim, right);
  }

  KREIN_PORTABLE static void pull(auto loops, Row row, const float* d_lifted, RowGradient d) {
    loops.each(2 * row.dim, [=](Index k) { d.y[k] = 0; });
    add_pull(loops, row, d_lifted, d.y);
  }

  static void publish(Index dim, const float* y, double* out) {
    for (Index k = 0; k < 2 * dim; ++k) out[k] = k < dim ? y[k] : std::exp(clamped(y[k]));
  }
};

/// -KL(y || y') - KL(y' || y): the second half of the lift plays the other side.
struct Jeffreys : Kl {
  static constexpr auto kName = "jeffreys";
  static constexpr bool kIsSymmetric = true;
  static Shape shape(Index dim) { return {2 * dim, (4 * dim) + 4, dim, dim}; }

  KREIN_PORTABLE static Row reversed(Row row) { return {row.is_left() ? Side::kRight : Side::kLeft, row.dim, row.y}; }

  KREIN_PORTABLE static void lift(auto loops, Row row, float* lifted) {
    Kl::lift(loops, row, lifted);
    Kl::lift(loops, reversed(row), lifted + (2 * row.dim) + 2);
  }
  KREIN_PORTABLE static void pull(auto loops, Row row, const float* d_lifted, RowGradient d) {
    Kl::pull(loops, row, d_lifted, d);
    add_pull(loops, reversed(row), d_lifted + (2 * row.dim) + 2, d.y);
  }
};

}  // namespace krein::formula
