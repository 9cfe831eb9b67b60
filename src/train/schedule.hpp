#pragma once

#include <algorithm>
#include <cmath>

#include "plan/plan.hpp"

namespace krein {

/// The share of the learning rate at each step: it rises, stays, and falls linearly to zero. A flat middle lets a run
/// decide late when to finish, and most of the gain of a decaying rate comes with the fall whenever that is.
struct Schedule {
  Index warm_steps = 0;
  Index cool_from = 0;
  Index end = 0;
  Index rejoin_at = 0;  ///< when validation data joins the training, if it is to
  double level = 1;     ///< the share at `cool_from`
  bool is_cut = false;

  static Schedule planned(const Budget& budget) {
    const Index steps = budget.steps;
    const auto after = [&](double share) { return std::lround(share * static_cast<double>(steps)); };
    const Index cool_from = after(1 - budget.cooldown);
    return {after(budget.warmup), cool_from, steps, std::clamp(cool_from, after(0.5), after(0.7))};
  }

  double rate_share(Index step) const {
    const double rise = step < warm_steps ? static_cast<double>(step + 1) / static_cast<double>(warm_steps) : 1;
    return step < cool_from ? rise
                            : rise * level * static_cast<double>(end - step) / static_cast<double>(end - cool_from);
  }

  /// The budget has changed: go on as if it had always been so, but without warming up again.
  void replan(const Budget& budget) {
    const Index warmed = warm_steps;
    *this = planned(budget);
    warm_steps = warmed;
  }

  /// Validation has stopped improving: finish within this many more steps.
  void cut(Index step, Index remaining) {
    is_cut = true;
    rejoin_at = std::min(rejoin_at, step);
    if (step + remaining >= end) return;
    level = step < cool_from ? 1 : rate_share(step);
    cool_from = step;
    end = step + remaining;
  }
};

}  // namespace krein
