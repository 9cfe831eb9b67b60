#include "kernel/sparse.hpp"

#define HWY_TARGET_INCLUDE "kernel/sparse.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include "kernel/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace krein::kernel::HWY_NAMESPACE {

/// Eight sums in flight hide the latency of two multiply-add units.
constexpr int kStripVectors = 8;

/// A matrix b beyond this many numbers does not stay in the cache, so its rows are fetched some entries ahead.
constexpr Index kCachedNumbers = Index{1} << 20U;
constexpr Index entries_ahead(int vectors) { return vectors > 2 ? 32 : 64; }

template <class T, class Stored = T>
void Product(SparseView<T> a, View<const Stored> b, View<T> c, bool add) {
  for_strips<T, kStripVectors>(c.cols, [=](Index at, auto strip) HWY_ATTR {
    constexpr Index kEntriesAhead = entries_ahead(decltype(strip)::kSize);
    const Index fetch_until = b.rows * b.cols > kCachedNumbers ? a.offsets.back() - kEntriesAhead : 0;
    for (Index row = 0; row < a.rows(); ++row) {
      T* out = &c(row, at);
      Vector<T> sums[strip.kSize];
      strip.each([&](int v, Index i, auto lanes) HWY_ATTR { sums[v] = add ? lanes.load(out + i) : splat(T{0}); });
      for (Index entry = a.offsets[row], end = a.offsets[row + 1]; entry < end; ++entry) {
        if (entry < fetch_until) {
          const Stored* soon = &b(a.columns[entry + kEntriesAhead], at);
          strip.each([&](int /*v*/, Index i, auto /*lanes*/) HWY_ATTR { __builtin_prefetch(soon + i); });
        }
        const Stored* in = &b(a.columns[entry], at);
        const auto factor = splat(a.values == nullptr ? T{1} : a.values[entry]);
        strip.each([&](int v, Index i, auto lanes)
                       HWY_ATTR { sums[v] = hn::MulAdd(factor, lanes.load(in + i), sums[v]); });
      }
      strip.each([&](int v, Index i, auto lanes) HWY_ATTR { lanes.store(sums[v], out + i); });
    }
  });
}

template <class T>
void Transposed(SparseView<T> a, View<const T> b, View<T> c) {
  for_strips<T, kStripVectors>(c.cols, [=](Index at, auto strip) HWY_ATTR {
    for (Index row = 0; row < a.rows(); ++row) {
      Vector<T> in[strip.kSize];
      strip.each([&](int v, Index i, auto lanes) HWY_ATTR { in[v] = lanes.load(&b(row, at + i)); });
      for (Index entry = a.offsets[row], end = a.offsets[row + 1]; entry < end; ++entry) {
        T* out = &c(a.columns[entry], at);
        const auto factor = splat(a.values == nullptr ? T{1} : a.values[entry]);
        strip.each([&](int v, Index i, auto lanes)
                       HWY_ATTR { lanes.store(hn::MulAdd(factor, in[v], lanes.load(out + i)), out + i); });
      }
    }
  });
}

template <class T>
void Listed(SparseView<T> pairs, View<const T> left, View<const T> right, T* out) {
  for_strips<T, kStripVectors>(left.cols, [=](Index at, auto strip) HWY_ATTR {
    for (Index row = 0; row < pairs.rows(); ++row) {
      Vector<T> anchor[strip.kSize];
      strip.each([&](int v, Index i, auto lanes) HWY_ATTR { anchor[v] = lanes.load(&left(row, at + i)); });
      for (Index entry = pairs.offsets[row], end = pairs.offsets[row + 1]; entry < end; ++entry) {
        const T* other = &right(pairs.columns[entry], at);
        auto sum = splat(T{0});
        strip.each([&](int v, Index i, auto lanes)
                       HWY_ATTR { sum = hn::MulAdd(anchor[v], lanes.load(other + i), sum); });
        out[entry] = total(sum) + (at == 0 ? T{0} : out[entry]);
      }
    }
  });
}

constexpr auto& ProductFloat = Product<float>;
constexpr auto& ProductBf16 = Product<float, Bf16>;
constexpr auto& ProductDouble = Product<double>;
constexpr auto& TransposedFloat = Transposed<float>;
constexpr auto& TransposedDouble = Transposed<double>;
constexpr auto& ListedFloat = Listed<float>;
constexpr auto& ListedDouble = Listed<double>;

}  // namespace krein::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace krein::kernel {

HWY_EXPORT(ProductFloat);
HWY_EXPORT(ProductBf16);
HWY_EXPORT(ProductDouble);
HWY_EXPORT(TransposedFloat);
HWY_EXPORT(TransposedDouble);
HWY_EXPORT(ListedFloat);
HWY_EXPORT(ListedDouble);

void sparse_product(SparseView<float> a, View<const float> b, View<float> c, bool add) {
  HWY_DYNAMIC_DISPATCH(ProductFloat)(a, b, c, add);
}
void sparse_product(SparseView<float> a, View<const Bf16> b, View<float> c, bool add) {
  HWY_DYNAMIC_DISPATCH(ProductBf16)(a, b, c, add);
}
void sparse_product(SparseView<double> a, View<const double> b, View<double> c, bool add) {
  HWY_DYNAMIC_DISPATCH(ProductDouble)(a, b, c, add);
}
void add_transposed_product(SparseView<float> a, View<const float> b, View<float> c) {
  HWY_DYNAMIC_DISPATCH(TransposedFloat)(a, b, c);
}
void add_transposed_product(SparseView<double> a, View<const double> b, View<double> c) {
  HWY_DYNAMIC_DISPATCH(TransposedDouble)(a, b, c);
}
void listed_products(SparseView<float> pairs, View<const float> left, View<const float> right, float* out) {
  HWY_DYNAMIC_DISPATCH(ListedFloat)(pairs, left, right, out);
}
void listed_products(SparseView<double> pairs, View<const double> left, View<const double> right, double* out) {
  HWY_DYNAMIC_DISPATCH(ListedDouble)(pairs, left, right, out);
}

}  // namespace krein::kernel
#endif
