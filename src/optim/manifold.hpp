#pragma once

#include <span>

#include "formula/updates.hpp"
#include "optim/update.hpp"

namespace krein {

/// Moves one row of a table against its gradient. `memory` is the optimizer's, of this row.
void update_row(Manifold manifold, const Update& update, std::span<const float> gradient, float& memory,
                std::span<float> row);

}  // namespace krein
