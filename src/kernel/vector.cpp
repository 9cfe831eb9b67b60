#include "kernel/vector.hpp"

#include <cmath>

#define HWY_TARGET_INCLUDE "kernel/vector.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/contrib/math/math-inl.h>

#include "kernel/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace krein::kernel::HWY_NAMESPACE {

/// Below exp(-60) a gradient is nothing, and its products would be denormal, which is slow.
HWY_INLINE Vector<float> exp_or_zero(Vector<float> x) {
  const auto lowest = splat(-60.0F);
  return hn::IfThenZeroElse(hn::Lt(x, lowest), hn::Exp(Tag<float>(), hn::IfThenElse(hn::Lt(x, lowest), lowest, x)));
}

struct Logistic {
  Vector<float> softplus;
  Vector<float> sigmoid;
};

HWY_INLINE Logistic logistic(Vector<float> x) {
  const auto one = splat(1.0F);
  const auto small = exp_or_zero(hn::Neg(hn::Abs(x)));
  const auto negative = hn::Lt(x, splat(0.0F));
  return {hn::Add(hn::IfThenZeroElse(negative, x), hn::Log(Tag<float>(), hn::Add(one, small))),
          hn::Div(hn::IfThenElse(negative, small, one), hn::Add(one, small))};
}

float Dot(In x, In y) {
  auto sum = splat(0.0F);
  for_lanes(std::ssize(x),
            [&](Index i, auto lanes) HWY_ATTR { sum = hn::MulAdd(lanes.load(&x[i]), lanes.load(&y[i]), sum); });
  return total(sum);
}

float Maximum(In x) {
  auto most = splat(-INFINITY);
  for_lanes(std::ssize(x),
            [&](Index i, auto lanes) HWY_ATTR { most = hn::Max(most, lanes.or_else(lanes.load(&x[i]), -INFINITY)); });
  return hn::GetLane(hn::MaxOfLanes(Tag<float>(), most));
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

void MultiplyAdd(Out out, In x, In y) {
  for_lanes(std::ssize(out), [=](Index i, auto lanes) HWY_ATTR {
    lanes.store(hn::MulAdd(lanes.load(&x[i]), lanes.load(&y[i]), lanes.load(&out[i])), &out[i]);
  });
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

/// The compiler vectorises this for each target.
template <class To, class From>
void Cast(std::span<To> out, std::span<const From> x) {
#pragma omp simd simdlen(8)
  for (size_t i = 0; i < out.size(); ++i) out[i] = static_cast<To>(x[i]);
}
constexpr auto& Widen = Cast<double, float>;
constexpr auto& Narrow = Cast<float, double>;

float Exponentiate(Out out, In x, float shift) {
  auto sum = splat(0.0F);
  for_lanes(std::ssize(out), [&](Index i, auto lanes) HWY_ATTR {
    const auto power = lanes.or_else(exp_or_zero(hn::Sub(lanes.load(&x[i]), splat(shift))), 0);
    lanes.store(power, &out[i]);
    sum = hn::Add(sum, power);
  });
  return total(sum);
}

LogisticSums AddSigmoid(Out out, In x, float shift, float weight) {
  Logistic sums{splat(0.0F), splat(0.0F)};
  for_lanes(std::ssize(out), [&](Index i, auto lanes) HWY_ATTR {
    const Logistic term = logistic(lanes.or_else(hn::Sub(lanes.load(&x[i]), splat(shift)), -INFINITY));
    lanes.store(hn::MulAdd(splat(weight), term.sigmoid, lanes.load(&out[i])), &out[i]);
    sums = {hn::Add(sums.softplus, term.softplus), hn::Add(sums.sigmoid, term.sigmoid)};
  });
  return {total(sums.softplus), total(sums.sigmoid)};
}

float CrossEntropy(Out out, In x, In labels, In weights) {
  auto sum = splat(0.0F);
  for_lanes(std::ssize(out), [&](Index i, auto lanes) HWY_ATTR {
    const auto logit = lanes.load(&x[i]);
    const auto label = lanes.load(&labels[i]);
    const auto weight = lanes.load(&weights[i]);
    const Logistic term = logistic(logit);
    sum = hn::MulAdd(weight, hn::NegMulAdd(label, logit, term.softplus), sum);
    lanes.store(hn::Mul(weight, hn::Sub(term.sigmoid, label)), &out[i]);
  });
  return total(sum);
}

/// Rounding can leave a squared distance below zero. A NaN stays one.
HWY_INLINE Vector<float> squared_distance(Vector<float> negated) {
  return hn::IfThenZeroElse(hn::Gt(negated, splat(0.0F)), hn::Neg(negated));
}

constexpr float kLeastDistance = 1e-4F;

void NegativeRoot(Out x, Out slopes) {
  for_lanes(std::ssize(x), [=](Index i, auto lanes) HWY_ATTR {
    const auto distance = hn::Sqrt(squared_distance(lanes.load(&x[i])));
    lanes.store(hn::Neg(distance), &x[i]);
    lanes.store(hn::Div(splat(0.5F), hn::Max(distance, splat(kLeastDistance))), &slopes[i]);
  });
}

void NegativeArcosh(Out x, Out slopes) {
  for_lanes(std::ssize(x), [=](Index i, auto lanes) HWY_ATTR {
    // With t = cosh d - 1: sinh d = sqrt(t (t + 2)) and d = log(1 + t + sinh d), both exact for small d.
    const auto t = squared_distance(lanes.load(&x[i]));
    const auto sinh = hn::Sqrt(hn::Mul(t, hn::Add(t, splat(2.0F))));
    lanes.store(hn::Neg(hn::Log1p(Tag<float>(), hn::Add(t, sinh))), &x[i]);
    lanes.store(hn::Div(splat(1.0F), hn::Max(sinh, splat(kLeastDistance))), &slopes[i]);
  });
}

}  // namespace krein::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace krein::kernel {

HWY_EXPORT(Dot);
HWY_EXPORT(Maximum);
HWY_EXPORT(Scale);
HWY_EXPORT(Blend);
HWY_EXPORT(Multiply);
HWY_EXPORT(MultiplyAdd);
HWY_EXPORT(SumRows);
HWY_EXPORT(Round);
HWY_EXPORT(Restore);
HWY_EXPORT(Widen);
HWY_EXPORT(Narrow);
HWY_EXPORT(Exponentiate);
HWY_EXPORT(AddSigmoid);
HWY_EXPORT(CrossEntropy);
HWY_EXPORT(NegativeRoot);
HWY_EXPORT(NegativeArcosh);

float dot(In x, In y) { return HWY_DYNAMIC_DISPATCH(Dot)(x, y); }
float maximum(In x) { return HWY_DYNAMIC_DISPATCH(Maximum)(x); }
void scale(Out out, float a, In x) { HWY_DYNAMIC_DISPATCH(Scale)(out, a, x); }
void blend(Out out, float a, In x, float b, In y) { HWY_DYNAMIC_DISPATCH(Blend)(out, a, x, b, y); }
void multiply(Out out, In x, In y) { HWY_DYNAMIC_DISPATCH(Multiply)(out, x, y); }
void multiply_add(Out out, In x, In y) { HWY_DYNAMIC_DISPATCH(MultiplyAdd)(out, x, y); }
void sum_rows(Out out, std::span<const float* const> rows) { HWY_DYNAMIC_DISPATCH(SumRows)(out, rows); }
void convert(std::span<Bf16> out, In x) { HWY_DYNAMIC_DISPATCH(Round)(out, x); }
void convert(Out out, std::span<const Bf16> x) { HWY_DYNAMIC_DISPATCH(Restore)(out, x); }
void convert(std::span<double> out, In x) { HWY_DYNAMIC_DISPATCH(Widen)(out, x); }
void convert(Out out, std::span<const double> x) { HWY_DYNAMIC_DISPATCH(Narrow)(out, x); }
float exponentiate(Out out, In x, float shift) { return HWY_DYNAMIC_DISPATCH(Exponentiate)(out, x, shift); }
LogisticSums add_sigmoid(Out out, In x, float shift, float weight) {
  return HWY_DYNAMIC_DISPATCH(AddSigmoid)(out, x, shift, weight);
}
float cross_entropy(Out out, In x, In labels, In weights) {
  return HWY_DYNAMIC_DISPATCH(CrossEntropy)(out, x, labels, weights);
}
void negative_root(Out x, Out slopes) { HWY_DYNAMIC_DISPATCH(NegativeRoot)(x, slopes); }
void negative_arcosh(Out x, Out slopes) { HWY_DYNAMIC_DISPATCH(NegativeArcosh)(x, slopes); }

}  // namespace krein::kernel
#endif
