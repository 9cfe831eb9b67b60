#pragma once

#include "core/settings.hpp"
#include "graph/predictions.hpp"

namespace krein::io {

/// Writes rows of `id label` and, up to 1,000 classes, a score for each, under a header and in the order of the nodes.
/// A node has a row for each of its predicted labels, or one that says `unknown`. Collective.
void write_predictions(const Comm& comm, const Path& path, const Nodes& nodes, const Predictions& predictions);

}  // namespace krein::io
