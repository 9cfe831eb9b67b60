#pragma once

#include "graph/columns.hpp"
#include "model/network.hpp"
#include "optim/parameter.hpp"

namespace krein {

/// The trainable layers of a network over the dataset's features, replicated on every rank.
class LayerWeights {
 public:
  /// He's initialisation. A sparse feature that no training node has gets zeros. Collective.
  LayerWeights(const Comm& comm, const Dataset& dataset, const std::vector<Index>& widths, Index seed);

  const Layers& layers() const { return layers_; }

  /// Steps along the gradients of the network's last pass there and back. Collective.
  void update(const Update& update, Network& network);

  void list_tensors(Tensors& tensors) const;

 private:
  Comm comm_;
  bool is_sparse_;
  std::vector<Parameter> parameters_;
  Layers layers_;
  ColumnSet seen_;
  Buffer<Node> touched_;
};

}  // namespace krein
