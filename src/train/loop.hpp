#pragma once

#include "train/journal.hpp"

namespace krein {

/// Takes the steps that remain, with their reports and checkpoints. Returns the seconds that checkpoints took, or
/// throws `Stopped`. Collective.
double run_steps(const Plan& plan, Trainer& trainer, Journal& journal);

}  // namespace krein
