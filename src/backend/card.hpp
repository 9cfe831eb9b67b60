#pragma once

#include "backend/backend.hpp"

namespace krein {

/// The back end of `device: cuda`. Fails if it cannot train this tower, or if a rank has no card. Collective.
std::unique_ptr<Backend> make_card_backend(const Comm& comm, Tower& tower, const Dataset& dataset);

}  // namespace krein
