#pragma once

#include <cstdint>
#include <span>

#include "optim/update.hpp"

namespace krein {

/// Where the rows of a table live. A point of the hyperboloid is kept as its K space coordinates x; the time
/// coordinate is sqrt(1 + |x|^2), so no rounding can move it off the manifold.
enum class Manifold : std::uint8_t { kFlat, kHyperboloid };

/// Beyond this |x|, which is 14.5 from the origin, neighbouring floats are a visible distance apart.
inline constexpr double kMaxHyperboloidNorm = 1e6;

/// The optimizer's memory of a row that must not move.
inline constexpr float kFrozen = -1;

/// Moves one row against its gradient, which it overwrites. All that the optimizer remembers of a row is one number,
/// the size of its gradients so far, which starts at 0: a table's state is then a hundredth of the table.
void update_row(Manifold manifold, const Update& update, std::span<float> gradient, float& memory,
                std::span<float> row);

}  // namespace krein
