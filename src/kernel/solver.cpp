#include "kernel/solver.hpp"

#define HWY_TARGET_INCLUDE "kernel/solver.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/contrib/math/math-inl.h>

#include "kernel/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace krein::kernel::HWY_NAMESPACE {

void Advance(Recurrence terms, View<float> older) {
  for (Index i = 0; i < older.rows; ++i) {
    const auto gain = splat(terms.gain * terms.row_scales[i]);
    for_lanes(older.cols, [&](Index j, auto lanes) HWY_ATTR {
      auto next = hn::MulSub(gain, lanes.load(&terms.sums(i, j)), lanes.load(&older(i, j)));
      next = hn::MulAdd(splat(terms.shift), lanes.load(&terms.current(i, j)), next);
      next = hn::MulAdd(lanes.load(terms.column_scales + j), lanes.load(&terms.source(i, j)), next);
      lanes.store(next, &older(i, j));
    });
  }
}

void TruncatedLog(std::span<float> x) {
  for_lanes(std::ssize(x), [=](Index i, auto lanes) HWY_ATTR {
    lanes.store(hn::Log(Tag<float>(), hn::Max(lanes.load(&x[i]), splat(1.0F))), &x[i]);
  });
}

/// Four sums in flight hide the latency of a multiply-add.
constexpr int kAnchorVectors = 4;

float StressAndPull(std::span<const float> point, View<const float> anchors, std::span<const float> targets,
                    float* scratch, float* pull) {
  auto stress = splat(0.0F);
  for_strips<float, kAnchorVectors>(anchors.cols, [&](Index at, auto strip) HWY_ATTR {
    Vector<float> squares[strip.kSize];
    strip.each([&](int v, Index /*j*/, auto /*lanes*/) HWY_ATTR { squares[v] = splat(0.0F); });
    for (Index k = 0; k < anchors.rows; ++k) {
      strip.each([&](int v, Index j, auto lanes) HWY_ATTR {
        const auto gap = hn::Sub(splat(point[k]), lanes.load(&anchors(k, at + j)));
        squares[v] = hn::MulAdd(gap, gap, squares[v]);
      });
    }
    strip.each([&](int v, Index j, auto lanes) HWY_ATTR {
      const auto distance = hn::Sqrt(squares[v]);
      const auto shortfall = lanes.or_else(hn::Sub(lanes.load(&targets[at + j]), distance), 0);
      stress = hn::MulAdd(shortfall, shortfall, stress);
      lanes.store(hn::IfThenElseZero(hn::Gt(distance, splat(0.0F)), hn::Div(shortfall, distance)), scratch + at + j);
    });
  });
  for (Index k = 0; k < anchors.rows; ++k) {
    Vector<float> sums[kAnchorVectors] = {splat(0.0F), splat(0.0F), splat(0.0F), splat(0.0F)};
    const auto coordinate = splat(point[k]);
    for_strips<float, kAnchorVectors>(anchors.cols, [&](Index at, auto strip) HWY_ATTR {
      strip.each([&](int v, Index j, auto lanes) HWY_ATTR {
        const auto gap = hn::Sub(coordinate, lanes.load(&anchors(k, at + j)));
        sums[v] = hn::MulAdd(lanes.load(scratch + at + j), gap, sums[v]);
      });
    });
    pull[k] = total(hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3])));
  }
  return total(stress);
}

}  // namespace krein::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace krein::kernel {

HWY_EXPORT(Advance);
HWY_EXPORT(TruncatedLog);
HWY_EXPORT(StressAndPull);

void advance(const Recurrence& terms, View<float> older) { HWY_DYNAMIC_DISPATCH(Advance)(terms, older); }
void truncated_log(std::span<float> x) { HWY_DYNAMIC_DISPATCH(TruncatedLog)(x); }

float stress_and_pull(std::span<const float> point, View<const float> anchors, std::span<const float> targets,
                      float* scratch, float* pull) {
  return HWY_DYNAMIC_DISPATCH(StressAndPull)(point, anchors, targets, scratch, pull);
}

}  // namespace krein::kernel
#endif
