#pragma once

#include <string_view>

#include "comm/comm.hpp"
#include "core/matrix.hpp"

namespace krein {

/// Throws `Divergence` if any rank has a number that is infinite or NaN. `what` names the rows. Collective.
void require_finite(const Comm& comm, View<const float> rows, std::string_view what);

}  // namespace krein
