#include "eval/bounds.hpp"

#include <cmath>
#include <numeric>

#include "kernel/gemm.hpp"

namespace krein {
namespace {

constexpr Index kExtra = 2;

template <class Real>
std::array<Real, kExtra> margins(Side side, std::span<const Real> row, Real residual) {
  const Real length = generous_length(row);
  if (side == Side::kRight) return {length, residual};
  const Real summing = 2 * static_cast<Real>(row.size() + kExtra) * std::numeric_limits<Real>::epsilon();
  return {residual + (summing * length), length + residual};
}

}  // namespace

float exact_product(std::span<const float> left, std::span<const float> right) { return kernel::dot(left, right); }

double exact_product(std::span<const double> left, std::span<const double> right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), 0.0);
}

template <class Real>
void Bounds<Real>::assign(Side side, View<const Real> lifted, Index rows, bool rounds) {
  is_rounded_ = rounds;
  if constexpr (std::is_same_v<Real, float>) {
    if (rounds) {
      rounded_.resize_aligned(rows, lifted.cols + kExtra);
      residual_.resize(lifted.cols);
      for (Index i = 0; i < lifted.rows; ++i) {
        kernel::convert(rounded_.row(i).first(lifted.cols), lifted.row(i));
#pragma omp simd
        for (Index k = 0; k < lifted.cols; ++k) residual_[k] = lifted(i, k) - static_cast<float>(rounded_(i, k));
        kernel::convert(rounded_.row(i).last(kExtra), margins(side, lifted.row(i), generous_length<float>(residual_)));
      }
      return;
    }
  }
  whole_.resize_aligned(rows, lifted.cols + kExtra);
  for (Index i = 0; i < lifted.rows; ++i) {
    copy_row(lifted.row(i), &whole_(i, 0));
    std::ranges::copy(margins(side, lifted.row(i), Real{0}), &whole_(i, lifted.cols));
  }
}

template <class Real>
void Bounds<Real>::multiply(Range rows, const Bounds& right, View<Real> out) const {
  if constexpr (std::is_same_v<Real, float>) {
    if (is_rounded_) return kernel::gemm(rounded_.slice(rows), kernel::transposed(right.rounded_), out);
  }
  kernel::gemm(whole_.slice(rows), kernel::transposed(right.whole_), out);
}

template class Bounds<float>;
template class Bounds<double>;

}  // namespace krein
