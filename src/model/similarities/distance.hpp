#pragma once

#include <cmath>

#include "model/similarities/by_row.hpp"

namespace krein {

/// <y, y'> / (|y| |y'|)
struct Cosine final : ByRow<Cosine> {
  explicit Cosine(const SimilaritySpec& s) : ByRow({s.dim, s.dim, s.dim}) {}

  static float inverse_norm(kernel::In y) { return 1 / std::sqrt(kernel::dot(y, y) + 1e-20F); }

  static void lift_row(Side /*side*/, kernel::In y, kernel::Out lifted) { kernel::scale(lifted, inverse_norm(y), y); }

  /// The part of the gradient across y, over |y|.
  static void pull_row(Side /*side*/, Pull<float> row) {
    const float inverse = inverse_norm(row.y);
    kernel::blend(row.d_y, inverse, row.d_lifted, -kernel::dot(row.y, row.d_lifted) * inverse * inverse * inverse,
                  row.y);
  }
};

/// -|y - y'|^2 = <2 y, y'> - |y|^2 - |y'|^2
struct SquaredDistance : ByRow<SquaredDistance> {
  explicit SquaredDistance(const SimilaritySpec& s) : ByRow({s.dim, s.dim + 2, s.dim}) {}

  static float factor(Side side) { return side == Side::kLeft ? 2 : 1; }

  static void lift_row(Side side, kernel::In y, kernel::Out lifted) {
    kernel::scale(lifted.first(y.size()), factor(side), y);
    set_own_term(side, lifted, -kernel::dot(y, y));
  }

  static void pull_row(Side side, Pull<float> row) {
    kernel::blend(row.d_y, factor(side), row.d_lifted, -2 * own_term(side, row.d_lifted), row.y);
  }
};

/// -|y - y'|
struct Euclidean final : SquaredDistance {
  using SquaredDistance::SquaredDistance;

  bool link(kernel::Out products, kernel::Out slopes) const override {
    kernel::negative_root(products, slopes);
    return true;
  }
};

}  // namespace krein
