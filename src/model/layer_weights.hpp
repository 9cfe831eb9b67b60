#pragma once

#include "core/settings.hpp"
#include "model/network.hpp"
#include "optim/parameter.hpp"

namespace krein {

/// The trainable layers of a network over the dataset's features, replicated on every rank.
class LayerWeights {
 public:
  /// He's initialisation. A sparse feature that no training node has gets zeros, and none at all if no later one is
  /// used either, so that nothing about a held-out node shapes the weights. Collective.
  LayerWeights(const Comm& comm, const Settings& settings, const Dataset& dataset, Index outputs);

  const Layers& layers() const { return layers_; }

  /// Takes the gradients of the network's last forward pass. Collective.
  void backward(Network& network, View<const float> d_output);

  void update(const Update& update);
  void list_tensors(Tensors& tensors) const;

 private:
  Comm comm_;
  bool is_sparse_;
  std::vector<Parameter> parameters_;
  Layers layers_;
  Layers gradients_;
  Buffer<Index> marks_;
  Buffer<Node> touched_;
};

}  // namespace krein
