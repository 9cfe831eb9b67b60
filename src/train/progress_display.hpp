#pragma once

#include "core/stopwatch.hpp"
#include "train/trainer.hpp"

namespace krein {

/// Tells the observer of the steps, with their rate and the time left.
class ProgressDisplay {
 public:
  ProgressDisplay(const Plan& plan, const Progress& progress);

  void after_step();
  void show(const StepReport& report);

 private:
  std::string pace() const;

  const Plan& plan_;
  const Progress& progress_;
  Index first_step_;

  Stopwatch since_start_;
  Stopwatch since_shown_;
};

}  // namespace krein
