#pragma once

#include "model/similarity.hpp"

namespace krein {

/// The product of two lifts as every query defines it: the same bits wherever and whenever it is computed.
float exact_product(std::span<const float> left, std::span<const float> right);
double exact_product(std::span<const double> left, std::span<const double> right);

/// Never too short, even after rounding to bf16 or if the squares underflow.
template <class Real>
Real generous_length(std::span<const Real> row) {
  return (Real{1.01F} * std::sqrt(exact_product(row, row))) + Real{1e-17F};
}

/// Lifts of one side, with two more coordinates that make a matrix product an upper bound on each `exact_product`,
/// however the matrix kernel sums and even if the rows are rounded to bf16. With x~ the rounded x,
///
///     q . k  <=  q~ . k~  +  (|q - q~| + e |q|) |k|  +  (|q| + |q - q~|) |k - k~|
///
/// by Cauchy and Schwarz, where e covers the rounding of both sums (Higham 2002, section 3.1).
template <class Real>
class Bounds {
 public:
  /// Takes `lifted` as the first of `rows` rows. Rounding needs `kernel::has_bf16()`, and float.
  void assign(Side side, View<const Real> lifted, Index rows, bool rounds);

  /// Bounds for some of these rows, on the left, with all of the others.
  void multiply(Range rows, const Bounds& right, View<Real> out) const;

 private:
  bool is_rounded_ = false;
  Matrix<Real> whole_;
  Matrix<Bf16> rounded_;
  Buffer<float> residual_;
};

}  // namespace krein
