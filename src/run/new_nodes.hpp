#pragma once

#include "io/load.hpp"
#include "run/model.hpp"

namespace krein {

/// The encoder's outputs for this rank's share of some nodes that training never saw.
struct NewNodes {
  Nodes nodes;
  Matrix<float> outputs;
};

/// Fails unless the model has an encoder of features.
void require_encoder(const Model& model);

/// `Model::encode`, which fails if an output is not finite, naming the row by its id if there are `ids`.
Matrix<float> encode_checked(const Model& model, Features features, const Strings& ids = {});

/// The nodes of a feature file, in the order of their ids, with their edges if the encoder reads any.
/// Collective.
NewNodes embed_file(const Comm& comm, const Model& model, const io::Given& features, const io::Given& edges = {});

}  // namespace krein
