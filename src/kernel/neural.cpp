#include "kernel/neural.hpp"

#define HWY_TARGET_INCLUDE "kernel/neural.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include "kernel/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace krein::kernel::HWY_NAMESPACE {

/// `Dropout::keeps` for the units from `counter` on.
HWY_INLINE auto kept(uint32_t counter, int32_t threshold) {
  auto x = hn::Mul(hn::Add(hn::Iota(Tag<uint32_t>(), 0), splat(counter)), splat(Dropout::kFirst));
  x = hn::Mul(hn::Xor(x, hn::ShiftRight<15>(x)), splat(Dropout::kSecond));
  return hn::RebindMask(Tag<float>(), hn::Gt(hn::BitCast(Tag<int32_t>(), hn::ShiftRight<1>(x)), splat(threshold - 1)));
}

/// The rows of a strip of a wide matrix lie apart, where the processor does not foresee them.
constexpr Index kRowsAhead = 8;

template <class T>
void Activate(View<const float> in, float floor, Dropout dropout, View<T> out) {
  const auto gain = splat(dropout.gain());
  const int32_t threshold = dropout.threshold();
  for (Index row = 0; row < in.rows; ++row) {
    const auto first = static_cast<uint32_t>(threshold > 0 ? dropout.keys[row] + dropout.first_unit : 0);
    const float* soon = &in(std::min(row + kRowsAhead, in.rows - 1), 0);
    for_lanes(in.cols, [=, from = &in(row, 0), to = &out(row, 0)](Index i, auto lanes) HWY_ATTR {
      __builtin_prefetch(soon + i);
      auto value = hn::Max(splat(floor), lanes.load(from + i));
      if (threshold > 0) value = hn::IfThenElseZero(kept(first + i, threshold), hn::Mul(gain, value));
      lanes.store(value, to + i);
    });
  }
}

template <class T>
void Gate(View<const float> gradient, View<const T> activations, float gain, View<T> out) {
  for (Index row = 0; row < out.rows; ++row) {
    for_lanes(out.cols, [=, from = &gradient(row, 0), unit = &activations(row, 0), to = &out(row, 0)](
                            Index i, auto lanes) HWY_ATTR {
      const auto active = hn::Gt(lanes.load(unit + i), splat(0.0F));
      lanes.store(hn::IfThenElseZero(active, hn::Mul(splat(gain), lanes.load(from + i))), to + i);
    });
  }
}

/// The moments of a dead unit decay for ever, and denormal numbers are slow.
HWY_INLINE Vector<float> flushed(Vector<float> x) { return hn::IfThenZeroElse(hn::Lt(hn::Abs(x), splat(1e-30F)), x); }

void Adam(AdamStep step, std::span<const float> gradient, AdamState state, AdamState next) {
  for_lanes(std::ssize(gradient), [=, mean = state.mean, square = state.square, weights = state.weights](
                                      Index i, auto lanes) HWY_ATTR {
    __builtin_prefetch(next.mean + i);
    __builtin_prefetch(next.square + i);
    __builtin_prefetch(next.weights + i);
    const auto toward = [](Vector<float> old, float beta, Vector<float> fresh)
                            HWY_ATTR { return flushed(hn::MulAdd(splat(beta), old, hn::Mul(splat(1 - beta), fresh))); };
    const auto g = lanes.load(&gradient[i]);
    const auto m = toward(lanes.load(mean + i), AdamStep::kBeta1, g);
    const auto v = toward(lanes.load(square + i), AdamStep::kBeta2, hn::Mul(g, g));
    const auto direction = hn::Div(m, hn::Add(hn::Sqrt(v), splat(AdamStep::kEpsilon)));
    lanes.store(m, mean + i);
    lanes.store(v, square + i);
    lanes.store(
        flushed(hn::NegMulAdd(splat(step.rate), direction, hn::Mul(splat(step.shrink), lanes.load(weights + i)))),
        weights + i);
  });
}

constexpr auto& ActivateFloat = Activate<float>;
constexpr auto& ActivateBf16 = Activate<Bf16>;
constexpr auto& GateFloat = Gate<float>;
constexpr auto& GateBf16 = Gate<Bf16>;

}  // namespace krein::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace krein::kernel {

HWY_EXPORT(ActivateFloat);
HWY_EXPORT(ActivateBf16);
HWY_EXPORT(GateFloat);
HWY_EXPORT(GateBf16);
HWY_EXPORT(Adam);

void activate(View<const float> in, float floor, Dropout dropout, View<float> out) {
  HWY_DYNAMIC_DISPATCH(ActivateFloat)(in, floor, dropout, out);
}
void activate(View<const float> in, float floor, Dropout dropout, View<Bf16> out) {
  HWY_DYNAMIC_DISPATCH(ActivateBf16)(in, floor, dropout, out);
}
void gate(View<const float> gradient, View<const float> activations, float gain, View<float> out) {
  HWY_DYNAMIC_DISPATCH(GateFloat)(gradient, activations, gain, out);
}
void gate(View<const float> gradient, View<const Bf16> activations, float gain, View<Bf16> out) {
  HWY_DYNAMIC_DISPATCH(GateBf16)(gradient, activations, gain, out);
}
void adam(AdamStep step, std::span<const float> gradient, AdamState state, AdamState next) {
  HWY_DYNAMIC_DISPATCH(Adam)(step, gradient, state, next);
}

}  // namespace krein::kernel
#endif
