#pragma once

#include "core/stopwatch.hpp"
#include "train/trainer.hpp"

namespace krein {

/// A bar with the rate and the time left on a terminal, and plain lines in a batch log.
class ProgressDisplay {
 public:
  ProgressDisplay(const Settings& settings, const Progress& progress);

  void after_step();
  void show(const Report& report);

 private:
  std::string pace() const;

  const Settings& settings_;
  const Progress& progress_;
  Index first_step_;
  bool is_terminal_;
  Stopwatch since_start_;
  Stopwatch since_shown_;
};

/// What was chosen, before training.
void describe_plan(const Comm& comm, const Settings& settings, const Dataset& dataset, const HeldOut& held);

}  // namespace krein
