#pragma once

#include <span>

#include "core/matrix.hpp"

// The inner loops of the classical methods, on the calling thread.
namespace krein::kernel {

/// The terms of a three-term recurrence with a source, for some rows.
struct Recurrence {
  View<const float> sums;
  const float* row_scales;
  float gain;
  View<const float> current;
  float shift;
  View<const float> source;
  const float* column_scales;
};

/// older(i, j) = gain row_scales[i] sums(i, j) + shift current(i, j) + column_scales[j] source(i, j) - older(i, j).
void advance(const Recurrence& terms, View<float> older);

/// x = log(max(x, 1)).
void truncated_log(std::span<float> x);

/// The stress of `point` against some anchors, which are the columns of `anchors`: sum_j (targets[j] - d_j)^2, where
/// d_j is its distance from anchor j. Sets pull = sum_j (targets[j] / d_j - 1) (point - anchor j), which is minus half
/// the gradient. `scratch` is as long as `targets`.
float stress_and_pull(std::span<const float> point, View<const float> anchors, std::span<const float> targets,
                      float* scratch, float* pull);

}  // namespace krein::kernel
