#pragma once

#include "core/settings.hpp"
#include "graph/dataset.hpp"

namespace krein::io {

/// The rows `id train|valid|test` of a split file; a node without one trains. Collective.
Buffer<Role> load_roles(const Comm& comm, const Path& path, const DataSettings& data, const Nodes& nodes);

}  // namespace krein::io
