#pragma once

#include "core/matrix.hpp"

namespace krein::kernel {

/// A matrix, or its transpose, as a factor of a product.
template <class T>
struct Factor {
  View<const T> stored;
  bool is_transposed = false;

  template <class U, std::enable_if_t<std::is_same_v<const U, const T>, int> = 0>
  Factor(const View<U>& matrix, bool transpose = false) : stored(matrix), is_transposed(transpose) {}

  Index rows() const { return is_transposed ? stored.cols : stored.rows; }
  Index cols() const { return is_transposed ? stored.rows : stored.cols; }
  Index row_stride() const { return is_transposed ? 1 : stored.stride; }
  Index col_stride() const { return is_transposed ? stored.stride : 1; }
  Factor slice(Range range) const {
    return {is_transposed ? stored.columns(range) : stored.slice(range), is_transposed};
  }
  Factor columns(Range range) const {
    return {is_transposed ? stored.slice(range) : stored.columns(range), is_transposed};
  }
};

template <class T>
Factor<std::remove_const_t<T>> transposed(const View<T>& matrix) {
  return {matrix, true};
}

/// c = a b, or c += a b, on the calling thread. Each new shape compiles a kernel, so keep to few shapes.
void gemm(Factor<float> a, Factor<float> b, View<float> c, bool add = false);
void gemm(Factor<double> a, Factor<double> b, View<double> c, bool add = false);

/// Only where `has_bf16()`.
void gemm(Factor<Bf16> a, Factor<Bf16> b, View<float> c, bool add = false);
bool has_bf16();

}  // namespace krein::kernel
