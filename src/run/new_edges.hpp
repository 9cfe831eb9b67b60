#pragma once

#include "io/load.hpp"
#include "run/model.hpp"

namespace krein {

/// A graph convolution's outputs for new nodes, in the `known` graph that it was trained on, with these nodes and the
/// `edges` of a file added. Edges may join new nodes, old ones or both. A new node with an old one's id replaces its
/// features, which are scaled. Collective.
Matrix<float> convolve_newcomers(const Comm& comm, const Model& model, const Dataset& known, const Nodes& newcomers,
                                 const Features& features, const io::FileOrArrays& edges);

}  // namespace krein
