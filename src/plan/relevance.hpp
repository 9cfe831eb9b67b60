#pragma once

#include "core/settings.hpp"

namespace krein {

/// Fails, saying why, if the request has a setting that the resolved plan would ignore or override.
void require_honoured(Settings request, Settings resolved);

/// Puts the settings that the plan ignores back to their defaults, so that its record can be asked for again.
void drop_ignored(Settings& resolved);

}  // namespace krein
