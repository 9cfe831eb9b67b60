#include "kernel/vector.hpp"

#include "formula/elementary.hpp"
#include "kernel/vectorized.hpp"

#define HWY_TARGET_INCLUDE "kernel/vector.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include "kernel/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace krein::kernel::HWY_NAMESPACE {

int Lanes() { return kLanes<float>; }

float Dot(In x, In y) {
  auto sum = splat(0.0F);
  for_lanes(std::ssize(x),
            [&](Index i, auto lanes) HWY_ATTR { sum = hn::MulAdd(lanes.load(&x[i]), lanes.load(&y[i]), sum); });
  return total(sum);
}

void Scale(Out out, float a, In x) {
  for_lanes(std::ssize(out),
            [=](Index i, auto lanes) HWY_ATTR { lanes.store(hn::Mul(splat(a), lanes.load(&x[i])), &out[i]); });
}

void Blend(Out out, float a, In x, float b, In y) {
  for_lanes(std::ssize(out), [=](Index i, auto lanes) HWY_ATTR {
    lanes.store(hn::MulAdd(splat(a), lanes.load(&x[i]), hn::Mul(splat(b), lanes.load(&y[i]))), &out[i]);
  });
}

void Multiply(Out out, In x, In y) {
  for_lanes(std::ssize(out),
            [=](Index i, auto lanes) HWY_ATTR { lanes.store(hn::Mul(lanes.load(&x[i]), lanes.load(&y[i])), &out[i]); });
}

void SumRows(Out out, std::span<const float* const> rows) {
  for_strips<float, 8>(std::ssize(out), [=](Index at, auto strip) HWY_ATTR {
    Vector<float> sums[strip.kSize];
    strip.each([&](int v, Index /*i*/, auto /*lanes*/) HWY_ATTR { sums[v] = splat(0.0F); });
    for (const float* row : rows) {
      strip.each([&](int v, Index i, auto lanes) HWY_ATTR { sums[v] = hn::Add(sums[v], lanes.load(row + at + i)); });
    }
    strip.each([&](int v, Index i, auto lanes) HWY_ATTR { lanes.store(sums[v], &out[at + i]); });
  });
}

template <class To, class From>
void Convert(std::span<To> out, std::span<const From> x) {
  for_lanes(std::ssize(out), [=](Index i, auto lanes) HWY_ATTR { lanes.store(lanes.load(&x[i]), &out[i]); });
}
constexpr auto& Round = Convert<Bf16, float>;
constexpr auto& Restore = Convert<float, Bf16>;

}  // namespace krein::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace krein::kernel {

HWY_EXPORT(Dot);
HWY_EXPORT(Lanes);
HWY_EXPORT(Scale);
HWY_EXPORT(Blend);
HWY_EXPORT(Multiply);
HWY_EXPORT(SumRows);
HWY_EXPORT(Round);
HWY_EXPORT(Restore);

float dot(In x, In y) { return HWY_DYNAMIC_DISPATCH(Dot)(x, y); }
int float_lanes() { return HWY_DYNAMIC_DISPATCH(Lanes)(); }
void scale(Out out, float a, In x) { HWY_DYNAMIC_DISPATCH(Scale)(out, a, x); }
void blend(Out out, float a, In x, float b, In y) { HWY_DYNAMIC_DISPATCH(Blend)(out, a, x, b, y); }
void multiply(Out out, In x, In y) { HWY_DYNAMIC_DISPATCH(Multiply)(out, x, y); }
void sum_rows(Out out, std::span<const float* const> rows) { HWY_DYNAMIC_DISPATCH(SumRows)(out, rows); }
void convert(std::span<Bf16> out, In x) { HWY_DYNAMIC_DISPATCH(Round)(out, x); }
void convert(Out out, std::span<const Bf16> x) { HWY_DYNAMIC_DISPATCH(Restore)(out, x); }

void convert(std::span<double> out, In x) {
  vectorized([=](auto loops) { loops.each(std::ssize(out), [=](Index i) { out[i] = x[i]; }); });
}

void convert(Out out, std::span<const double> x) {
  vectorized([=](auto loops) { loops.each(std::ssize(out), [=](Index i) { out[i] = static_cast<float>(x[i]); }); });
}

float maximum(In x) {
  return vectorized([=](auto loops) { return loops.max(std::ssize(x), [=](Index i) { return x[i]; }); });
}

float exponentiate(Out out, In x, float shift) {
  return vectorized([=](auto loops) {
    return loops.sum(std::ssize(out), [=](Index i) { return out[i] = formula::exp(x[i] - shift); });
  });
}

}  // namespace krein::kernel
#endif
