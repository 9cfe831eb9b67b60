#pragma once

#include "core/settings.hpp"
#include "graph/predictions.hpp"

namespace krein::io {

/// Writes rows of `id label` and a score for each class, under a header and in the order of the nodes. A node has a row
/// for each of its predicted labels, or one that says `unknown`. Collective.
void write_predictions(const Comm& comm, const Path& path, const Nodes& nodes, const Predictions& predictions);

}  // namespace krein::io
