#pragma once

#include <optional>

#include "graph/placement.hpp"
#include "run/model.hpp"

namespace krein {

/// A placement by community, where the run would send less with it than that costs. Collective.
std::optional<Placement> choose_placement(const Comm& comm, const Model& model, const Dataset& dataset);

}  // namespace krein
