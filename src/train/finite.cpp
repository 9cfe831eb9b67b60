#include "train/finite.hpp"

#include <fmt/core.h>

#include <atomic>

#include "core/parallel.hpp"
#include "train/divergence.hpp"

namespace krein {

void require_finite(const Comm& comm, View<const float> rows, std::string_view what) {
  std::atomic<bool> found = false;
  parallel_ranges(rows.rows, [&](Range range, int /*thread*/) {
    const std::span<const float> values = rows.slice(range).flat();
    float zero = 0;  // 0 x is NaN unless x is finite
#pragma omp simd reduction(+ : zero)
    for (size_t i = 0; i < values.size(); ++i) zero += 0 * values[i];  // NOLINT(modernize-loop-convert)
    if (zero != 0) found = true;
  });
  if (comm.any(found)) {
    throw Divergence(
        fmt::format("{} is not finite, and was not saved; lower train.rate, or scale the features or weights", what));
  }
}

}  // namespace krein
