#pragma once

#include "core/stopwatch.hpp"
#include "train/trainer.hpp"

namespace krein {

/// Tells the observer of the steps, with their rate and the time left.
class ProgressDisplay {
 public:
  ProgressDisplay(const Settings& settings, const Progress& progress);

  void after_step();
  void show(const StepReport& report);

 private:
  std::string pace() const;

  const Settings& settings_;
  const Progress& progress_;
  Index first_step_;

  Stopwatch since_start_;
  Stopwatch since_shown_;
};

/// What was chosen, before training.
void describe_plan(const Comm& comm, const Settings& settings, const Dataset& dataset, const HeldOut& held);

}  // namespace krein
