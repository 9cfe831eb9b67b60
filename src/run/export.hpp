#pragma once

#include "run/model.hpp"

// Both write the given nodes' `outputs`, which need not be the model's own. Hyperbolic models are written in double.
namespace krein {

/// /ids and /vectors, with /context, /variances, /lambda and /side where the model has them.
void export_hdf5(const Comm& comm, const Model& model, const Nodes& nodes, View<const float> outputs, const Path& path);

/// /ids, /query and /key, such that sorting by query[i] . key[j] is sorting by the model's score.
void export_mips(const Comm& comm, const Model& model, const Nodes& nodes, View<const float> outputs, const Path& path);

}  // namespace krein
