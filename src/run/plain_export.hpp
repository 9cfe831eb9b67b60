#pragma once

#include "run/model.hpp"

// The formats that hold ids and /vectors and nothing else. Each fails, naming the id, if it cannot hold one unchanged.
namespace krein {

/// Where the formats that have no room for ids list them, one on a line.
Path id_file_of(const Path& path);

/// NumPy's array, with an id file.
void export_npy(const Comm& comm, const Model& model, const Nodes& nodes, View<const float> outputs, const Path& path);

/// The TensorBoard projector's vectors, with an id file as its metadata.
void export_tsv(const Comm& comm, const Model& model, const Nodes& nodes, View<const float> outputs, const Path& path);

void export_word2vec(const Comm& comm, const Model& model, const Nodes& nodes, View<const float> outputs,
                     const Path& path);
void export_word2vec_binary(const Comm& comm, const Model& model, const Nodes& nodes, View<const float> outputs,
                            const Path& path);

}  // namespace krein
