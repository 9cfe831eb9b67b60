#pragma once

#include <cmath>

#include "model/similarities/by_row.hpp"

// Okuno, Kim and Shimodaira 2019 (arXiv:1810.03463); Kim, Okuno, Fukui and Shimodaira 2019 (arXiv:1902.10409).
namespace krein {

/// <y, y'>
struct Ips final : ByRow<Ips> {
  explicit Ips(const SimilaritySpec& s) : ByRow({s.dim, s.dim, s.dim}) {}

  static void lift_row(Side /*side*/, kernel::In y, kernel::Out lifted) { copy_row(y, lifted.data()); }
  static void pull_row(Side /*side*/, Pull<float> row) { copy_row(row.d_lifted, row.d_y.data()); }
};

/// <f, f'> + u + u', where y = (f, u).
struct Sips final : ByRow<Sips> {
  explicit Sips(const SimilaritySpec& s) : ByRow({s.dim, s.dim + 1, s.dim}) {}

  static void lift_row(Side side, kernel::In y, kernel::Out lifted) {
    copy_row(y, lifted.data());
    set_own_term(side, lifted, y.back());
  }

  static void pull_row(Side side, Pull<float> row) {
    copy_row(row.d_lifted.first(row.d_y.size()), row.d_y.data());
    row.d_y.back() = own_term(side, row.d_lifted);
  }

  /// <f, f'> = <f - m, f' - m> + (<m, f> - |m|^2 / 2) + (<m, f'> - |m|^2 / 2), and u absorbs each bracket.
  void centre(kernel::In mean, kernel::Out y) const override {
    const kernel::In m = mean.first(y.size() - 1);
    const kernel::Out f = y.first(m.size());
    y.back() += kernel::dot(m, f) - (kernel::dot(m, m) / 2);
    kernel::blend(f, 1, f, -1, m);
  }
};

/// sum_k lambda_k y_k y'_k
struct Weighted : ByRow<Weighted> {
  explicit Weighted(const SimilaritySpec& s) : ByRow({s.dim, s.dim, s.dim}) { lambda.assign(s.dim, 1); }

  void lift_row(Side side, kernel::In y, kernel::Out lifted) const {
    side == Side::kLeft ? kernel::multiply(lifted, lambda, y) : Ips::lift_row(side, y, lifted);
  }

  void pull_row(Side side, Pull<float> row) const {
    if (side == Side::kRight) return Ips::pull_row(side, row);
    kernel::multiply(row.d_y, lambda, row.d_lifted);
    if (learns_lambda) kernel::multiply_add(row.d_lambda, row.y, row.d_lifted);
  }
};

/// lambda is 1 and then -1.
struct Ipds final : Weighted {
  explicit Ipds(const SimilaritySpec& s) : Weighted(s) {
    std::fill_n(lambda.rbegin(), std::lround(s.negative_share * static_cast<double>(s.dim)), -1.0F);
  }
};

/// lambda is learned, and may take either sign.
struct Wips final : Weighted {
  explicit Wips(const SimilaritySpec& s) : Weighted(s) { learns_lambda = true; }
};

}  // namespace krein
