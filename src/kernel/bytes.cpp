#include "kernel/bytes.hpp"

#define HWY_TARGET_INCLUDE "kernel/bytes.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include "kernel/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace krein::kernel::HWY_NAMESPACE {

void DotRows(std::span<const float> query, View<const std::int8_t> matrix, std::span<const Node> rows, float* out) {
  // One core's own prefetching keeps too few lines in flight to fill the bus.
  constexpr Index kAhead = 2048;
  const Tag<float> floats;
  const hn::Rebind<std::int8_t, Tag<float>> bytes;
  for (const Node row : rows) {
    const std::int8_t* key = &matrix(row, 0);
    auto sum = hn::Zero(floats);
    for (Index k = 0; k < matrix.cols; k += kLanes<float>) {
      if (k % 64 == 0) __builtin_prefetch(key + k + kAhead);
      const auto values = hn::ConvertTo(floats, hn::PromoteTo(Tag<std::int32_t>(), hn::LoadU(bytes, key + k)));
      sum = hn::MulAdd(values, hn::LoadU(floats, &query[k]), sum);
    }
    *out++ = total(sum);
  }
}

}  // namespace krein::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace krein::kernel {

HWY_EXPORT(DotRows);

void dot_rows(std::span<const float> query, View<const std::int8_t> matrix, std::span<const Node> rows, float* out) {
  HWY_DYNAMIC_DISPATCH(DotRows)(query, matrix, rows, out);
}

}  // namespace krein::kernel
#endif
