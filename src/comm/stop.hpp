#pragma once

#include "comm/comm.hpp"
#include "core/surroundings.hpp"

namespace krein {

/// For work that has nothing to save: throws `Stopped` on all ranks if any is asked to stop. Collective.
inline void stop_if_asked(const Comm& comm) {
  if (comm.any(is_asked_to_stop())) throw Stopped("stopped before the end");
}

}  // namespace krein
