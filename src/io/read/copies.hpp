#pragma once

#include <vector>

#include "comm/comm.hpp"
#include "core/path.hpp"

namespace krein::io {

/// Fails if two ranks see other bytes at one of these paths, as they do when a copy on some host is stale. Collective.
void require_same_copies(const Comm& comm, const std::vector<Path>& paths);

}  // namespace krein::io
