#pragma once

#include <span>

#include "core/matrix.hpp"
#include "core/sparse.hpp"

// Products with a sparse matrix, on the calling thread, for float and double.
namespace krein::kernel {

/// Some rows of a sparse matrix. Offsets count from `columns` and `values`, so they need not start at zero.
template <class T>
struct SparseView {
  std::span<const Index> offsets;
  const Node* columns;
  const T* values;  ///< null when all are 1

  Index rows() const { return std::ssize(offsets) - 1; }
  SparseView slice(Range range) const { return {offsets.subspan(range.begin, range.size() + 1), columns, values}; }
};

inline SparseView<float> view_of(const SparseRows& rows) {
  return {rows.offsets, rows.columns.data(), rows.values.empty() ? nullptr : rows.values.data()};
}

/// c = a b, or c += a b.
void sparse_product(SparseView<float> a, View<const float> b, View<float> c, bool add = false);
void sparse_product(SparseView<float> a, View<const Bf16> b, View<float> c, bool add = false);
void sparse_product(SparseView<double> a, View<const double> b, View<double> c, bool add = false);

/// c += a' b.
void add_transposed_product(SparseView<float> a, View<const float> b, View<float> c);
void add_transposed_product(SparseView<double> a, View<const double> b, View<double> c);

/// out[e] = left[i] . right[j] for each entry e = (i, j) of `pairs`, whose values are not read.
void listed_products(SparseView<float> pairs, View<const float> left, View<const float> right, float* out);
void listed_products(SparseView<double> pairs, View<const double> left, View<const double> right, double* out);

}  // namespace krein::kernel
