// Large float products go to a library. Two kinds stay here, as register tiles without cache blocking: float ones that
// are over before oneDNN has started, and double ones, which oneDNN lacks and Eigen fixes to the build's instructions.
#include "kernel/gemm_library.hpp"

#define HWY_TARGET_INCLUDE "kernel/gemm.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include "kernel/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace krein::kernel::HWY_NAMESPACE {

template <int kRows, class T, class AnyStrip>
HWY_INLINE void tile(Factor<T> a, View<const T> b, View<T> c, bool add, AnyStrip strip) {
  Vector<T> sums[kRows][AnyStrip::kSize];
  const auto each_sum = [&](const auto& body) HWY_ATTR {
#pragma GCC unroll 8
    for (int r = 0; r < kRows; ++r) {
      strip.each([&](int v, Index i, auto lanes) HWY_ATTR { body(sums[r][v], r, i, lanes); });
    }
  };
  each_sum([&](auto& sum, int r, Index i, auto lanes) HWY_ATTR { sum = add ? lanes.load(&c(r, i)) : splat(T{0}); });
  const Index down = a.row_stride();
  const Index across = a.col_stride();
  for (Index k = 0; k < b.rows; ++k) {
    each_sum([&](auto& sum, int r, Index i, auto lanes) HWY_ATTR {
      sum = hn::MulAdd(splat(a.stored.data[(r * down) + (k * across)]), lanes.load(&b(k, i)), sum);
    });
  }
  each_sum([&](auto& sum, int r, Index i, auto lanes) HWY_ATTR { lanes.store(sum, &c(r, i)); });
}

template <class T>
HWY_FLATTEN void Tiled(Factor<T> a, View<const T> b, View<T> c, bool add) {
  // Four rows of sums and one of b must fit the registers, of which AVX2 has 16.
  for_strips<T, (sizeof(Vector<T>) >= 64 ? 4 : 3)>(c.cols, [=](Index at, auto strip) HWY_ATTR {
    const Range columns{at, c.cols};
    // Eight sums in flight hide the latency of a multiply-add.
    constexpr int kRows = decltype(strip)::kSize == 1 ? 8 : 4;
    Index row = 0;
    for (; row + kRows <= c.rows; row += kRows)
      tile<kRows>(a.slice({row, c.rows}), b.columns(columns), c.slice({row, c.rows}).columns(columns), add, strip);
    for (; row < c.rows; ++row)
      tile<1>(a.slice({row, c.rows}), b.columns(columns), c.slice({row, c.rows}).columns(columns), add, strip);
  });
}

/// c = a b', a vector of dot products at a time.
HWY_FLATTEN void Dots(View<const float> a, View<const float> b, View<float> c, bool add) {
  constexpr int kCount = kLanes<float>;
  for_lanes(c.cols, [=](Index first, auto out) HWY_ATTR {
    const float* others[kCount];
    for (Index j = 0; j < kCount; ++j) others[j] = &b(std::min(first + j, b.rows - 1), 0);
    for (Index row = 0; row < c.rows; ++row) {
      Vector<float> sums[kCount];
#pragma GCC unroll 16
      for (auto& sum : sums) sum = splat(0.0F);
      for_lanes(a.cols, [&](Index k, auto lanes) HWY_ATTR {
        const auto own = lanes.load(&a(row, k));
#pragma GCC unroll 16
        for (int j = 0; j < kCount; ++j) sums[j] = hn::MulAdd(own, lanes.load(others[j] + k), sums[j]);
      });
      const auto dots = totals<kCount>(sums);
      out.store(add ? hn::Add(dots, out.load(&c(row, first))) : dots, &c(row, first));
    }
  });
}

constexpr auto& TiledFloat = Tiled<float>;
constexpr auto& TiledDouble = Tiled<double>;

}  // namespace krein::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace krein::kernel {

HWY_EXPORT(TiledFloat);
HWY_EXPORT(TiledDouble);
HWY_EXPORT(Dots);

namespace {

/// The factor by rows; valid until the thread's next call.
template <class T>
View<const T> upright(Factor<T> b) {
  if (!b.is_transposed) return b.stored;
  thread_local Matrix<T> copy;
  copy.resize_aligned(b.rows(), b.cols());
  const View<T> to = copy;
  for (Index j = 0; j < to.cols; ++j) {
#pragma GCC unroll 4
    for (Index k = 0; k < to.rows; ++k) to(k, j) = b.stored(j, k);
  }
  return to;
}

}  // namespace

void gemm(Factor<float> a, Factor<float> b, View<float> c, bool add) {
  assert(a.rows() == c.rows && a.cols() == b.rows() && b.cols() == c.cols);
  constexpr Index kSmall = Index{32} * 32 * 130;
  if (c.rows * c.cols * a.cols() > kSmall || (a.is_transposed && b.is_transposed)) return library_gemm(a, b, c, add);
  // Summing across lanes costs more than short rows' products do, and more than turning b for enough rows.
  if (b.is_transposed && 2 * a.cols() > c.rows) return HWY_DYNAMIC_DISPATCH(Dots)(a.stored, b.stored, c, add);
  HWY_DYNAMIC_DISPATCH(TiledFloat)(a, upright(b), c, add);
}

void gemm(Factor<double> a, Factor<double> b, View<double> c, bool add) {
  assert(a.rows() == c.rows && a.cols() == b.rows() && b.cols() == c.cols);
  HWY_DYNAMIC_DISPATCH(TiledDouble)(a, upright(b), c, add);
}

}  // namespace krein::kernel
#endif
