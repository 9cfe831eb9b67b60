#pragma once

#include <span>

#include "core/types.hpp"

// Comparisons of a row of scores with a bar, on the calling thread.
namespace krein::kernel {

/// The position of the first score that is at least `bar`, or the size.
Index find_at_least(std::span<const float> scores, float bar);
Index find_at_least(std::span<const double> scores, double bar);

/// How many scores lie above one bar, and how many above or on it.
struct Tally {
  Index above = 0;
  Index at_least = 0;

  void operator+=(Tally other) { *this = {above + other.above, at_least + other.at_least}; }
};

/// Adds each score to the tally of the highest of the `bars` that it passes, or reaches, so that a bar's count is the
/// sum from its own tally on. The bars ascend and are finite. Overwrites the scores.
void tally(std::span<float> scores, std::span<const float> bars, Tally* tallies);
void tally(std::span<double> scores, std::span<const double> bars, Tally* tallies);

}  // namespace krein::kernel
