#pragma once

#include "core/settings.hpp"
#include "graph/dataset.hpp"

namespace krein {

/// Logs what was chosen, before training. Collective.
void describe_plan(const Comm& comm, const Settings& settings, const Dataset& dataset, const HeldOut& held);

}  // namespace krein
