#pragma once

#include <optional>

#include "core/settings.hpp"
#include "graph/placement.hpp"

namespace krein {

/// A placement by community, where the run would send less with it than that costs. Collective.
std::optional<Placement> choose_placement(const Comm& comm, const Settings& settings, const Dataset& dataset);

}  // namespace krein
