#pragma once

#include "formula/similarity.hpp"

namespace krein::formula {

/// <y, y'> / (|y| |y'|)
struct Cosine : SimilarityDefaults {
  static constexpr auto kName = "cosine";

  KREIN_PORTABLE static float inverse_norm(auto loops, Row row) {
    return 1 / std::sqrt(dot(loops, row.dim, row.y, row.y) + 1e-20F);
  }

  KREIN_PORTABLE static void lift(auto loops, Row row, float* lifted) {
    const float inverse = inverse_norm(loops, row);
    loops.each(row.dim, [=](Index k) { lifted[k] = inverse * row.y[k]; });
  }

  /// The part of the gradient across y, over |y|.
  KREIN_PORTABLE static void pull(auto loops, Row row, const float* d_lifted, RowGradient d) {
    const float inverse = inverse_norm(loops, row);
    const float along = dot(loops, row.dim, row.y, d_lifted) * inverse * inverse * inverse;
    loops.each(row.dim, [=](Index k) { d.y[k] = (inverse * d_lifted[k]) - (along * row.y[k]); });
  }
};

/// -|y - y'|^2 = <2 y, y'> - |y|^2 - |y'|^2
struct SquaredDistance : SimilarityDefaults {
  static constexpr auto kName = "nsd";
  static constexpr Family kFamily = Family::kDistance;
  static Shape shape(Index dim) { return {dim, dim + 2, dim}; }

  KREIN_PORTABLE static void lift(auto loops, Row row, float* lifted) {
    const float factor = row.is_left() ? 2 : 1;
    loops.each(row.dim, [=](Index k) { lifted[k] = factor * row.y[k]; });
    row.set_own_term(lifted, row.dim, -dot(loops, row.dim, row.y, row.y));
  }

  KREIN_PORTABLE static void pull(auto loops, Row row, const float* d_lifted, RowGradient d) {
    const float factor = row.is_left() ? 2 : 1;
    const float along = 2 * d_lifted[row.own_term(row.dim)];
    loops.each(row.dim, [=](Index k) { d.y[k] = (factor * d_lifted[k]) - (along * row.y[k]); });
  }
};

/// -|y - y'|
struct Euclidean : SquaredDistance {
  static constexpr auto kName = "euclidean";
  static constexpr bool kHasLink = true;

  /// Rounding can leave a squared distance below zero.
  KREIN_PORTABLE static Linked link(float product) {
    const float distance = std::sqrt(at_least(-product, 0.0F));
    return {-distance, 0.5F / at_least(distance, kLeastDistance)};
  }
};

}  // namespace krein::formula
