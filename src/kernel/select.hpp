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
};

/// Adds the scores to the tally of each of the `bars`, which ascend and are finite. Overwrites the scores.
void tally(std::span<float> scores, std::span<const float> bars, Tally* tallies);
void tally(std::span<double> scores, std::span<const double> bars, Tally* tallies);

}  // namespace krein::kernel
