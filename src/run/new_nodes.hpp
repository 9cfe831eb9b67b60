#pragma once

#include <functional>

#include "io/load.hpp"
#include "run/model.hpp"

namespace krein {

/// This rank's share of some nodes that training never saw.
struct NewNodes {
  Nodes nodes;
  Matrix<float> outputs;
  Features features;  ///< scaled, if they have any
  SparseRows links;   ///< to the model's nodes; of value 0 where an edge only leads from that node to the new one
  bool are_targets = false;  ///< of a bipartite graph, as their edges tell
};

/// Fails unless the model has an encoder of features.
void require_encoder(const Model& model);

/// Nodes with these features as they were read. Fails if an output is not finite, naming the row by its id if any.
NewNodes encode_checked(const Model& model, Nodes nodes, Features features);

/// The nodes of a feature file, in the order of their ids, with their edges if the encoder reads any, and then with
/// those of the `known` graph. Collective.
NewNodes embed_file(const Comm& comm, const Model& model, const io::FileOrArrays& features,
                    const io::FileOrArrays& edges, const std::function<const Dataset&()>& known);

}  // namespace krein
