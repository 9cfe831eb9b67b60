#pragma once

#include "graph/dataset.hpp"

namespace krein::solve {

/// The lengths of shortest paths from each of this rank's nodes (rows) to each landmark (columns), or infinity. An edge
/// is 1 / weight long, whichever way it points. Collective, with the same landmarks on all ranks.
Matrix<float> landmark_distances(const Comm& comm, const Dataset& dataset, std::span<const Node> landmarks);

}  // namespace krein::solve
