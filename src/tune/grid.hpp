#pragma once

#include "config/config.hpp"

namespace krein::tune {

/// The settings that the lists under `tune.` span. `tune.seed` and `tune.split.file` list repeats, which are averaged
/// over; the other keys list choices, and each combination of those is a point.
class Grid {
 public:
  static constexpr Index kMaxRuns = 10000;

  /// Fails if any run's settings are wrong, so that none fails for that reason hours later.
  explicit Grid(std::vector<config::Assignment> assignments);

  Index points() const { return combinations(choices_); }
  Index repeats() const { return combinations(repeats_); }

  /// One value for each key. Those that change the data vary slowest, so that it is read the fewest times.
  std::vector<config::Assignment> point(Index index) const { return combination(choices_, index); }
  std::vector<config::Assignment> repeat(Index index) const { return combination(repeats_, index); }

  /// What the user set, with the values of a point.
  Settings settings(Index point) const;

  /// The same with those of a repeat, and with a validation set that all points share and none trains on.
  Settings trial(Index point, Index repeat) const;

 private:
  using Axes = std::vector<config::Assignment>;  ///< each with the values to try as its items

  static Index combinations(const Axes& axes);
  static std::vector<config::Assignment> combination(const Axes& axes, Index index);
  Settings with(const std::vector<config::Assignment>& first, const std::vector<config::Assignment>& second) const;

  std::vector<config::Assignment> base_;
  Axes choices_;
  Axes repeats_;
};

}  // namespace krein::tune
