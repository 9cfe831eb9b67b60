// oneDNN has no double product on processors, and Eigen's is fixed to the instructions of the build. Ours are thin
// (a dozen columns for hyperbolic lifts), so register tiles without cache blocking are enough.
#include "kernel/gemm.hpp"

#define HWY_TARGET_INCLUDE "kernel/gemm_double.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include "kernel/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace krein::kernel::HWY_NAMESPACE {

template <int kRows, class AnyStrip>
HWY_INLINE void tile(Factor<double> a, View<const double> b, View<double> c, bool add, AnyStrip strip) {
  Vector<double> sums[kRows][AnyStrip::kSize];
  const auto each_sum = [&](const auto& body) HWY_ATTR {
#pragma GCC unroll 4
    for (int r = 0; r < kRows; ++r)
      strip.each([&](int v, Index i, auto lanes) HWY_ATTR { body(sums[r][v], r, i, lanes); });
  };
  each_sum([&](auto& sum, int r, Index i, auto lanes) HWY_ATTR { sum = add ? lanes.load(&c(r, i)) : splat(0.0); });
  const Index down = a.row_stride();
  const Index across = a.col_stride();
  for (Index k = 0; k < b.rows; ++k) {
    each_sum([&](auto& sum, int r, Index i, auto lanes) HWY_ATTR {
      sum = hn::MulAdd(splat(a.stored.data[(r * down) + (k * across)]), lanes.load(&b(k, i)), sum);
    });
  }
  each_sum([&](auto& sum, int r, Index i, auto lanes) HWY_ATTR { lanes.store(sum, &c(r, i)); });
}

void GemmDouble(Factor<double> a, View<const double> b, View<double> c, bool add) {
  for_strips<double, 3>(c.cols, [=](Index at, auto strip) HWY_ATTR {
    const Range columns{at, c.cols};
    Index row = 0;
    for (; row + 4 <= c.rows; row += 4)
      tile<4>(a.slice({row, c.rows}), b.columns(columns), c.slice({row, c.rows}).columns(columns), add, strip);
    for (; row < c.rows; ++row)
      tile<1>(a.slice({row, c.rows}), b.columns(columns), c.slice({row, c.rows}).columns(columns), add, strip);
  });
}

}  // namespace krein::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace krein::kernel {

HWY_EXPORT(GemmDouble);

void gemm(Factor<double> a, Factor<double> b, View<double> c, bool add) {
  assert(a.rows() == c.rows && a.cols() == b.rows() && b.cols() == c.cols);
  thread_local Matrix<double> upright;
  if (b.is_transposed) {
    upright.resize_aligned(b.rows(), b.cols());
    for (Index j = 0; j < upright.cols; ++j) {
      for (Index k = 0; k < upright.rows; ++k) upright(k, j) = b.stored(j, k);
    }
  }
  HWY_DYNAMIC_DISPATCH(GemmDouble)(a, b.is_transposed ? View<const double>(upright) : b.stored, c, add);
}

}  // namespace krein::kernel
#endif
