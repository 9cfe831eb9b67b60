#pragma once

#include "core/settings.hpp"

namespace krein {

/// The bytes that can still be allocated; infinite where nothing limits them.
struct Headroom {
  double host;     ///< by all ranks of the host together: MemAvailable, and the limits of the cgroup and its parents
  double process;  ///< by this rank: RLIMIT_AS
};

/// Reads proc/ and sys/ under `root`.
Headroom find_headroom(const Path& root = "/");

}  // namespace krein
