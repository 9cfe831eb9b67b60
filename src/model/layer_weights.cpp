#include "model/layer_weights.hpp"

#include <cmath>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/passes.hpp"
#include "core/random.hpp"

namespace krein {

LayerWeights::LayerWeights(const Comm& comm, const Dataset& dataset, const std::vector<Index>& widths, Index seed)
    : is_sparse_(dataset.features.is_sparse), touched_(comm) {
  Buffer<Node> inputs = used_columns(comm, dataset.features, dataset.roles, Role::kTrain);
  if (inputs.empty()) fail("no training node has a feature that is not zero");
  parameters_.reserve(widths.size());
  for (const Index width : widths) {
    Matrix<float> weights = spread_zeros((layers_.empty() ? dataset.features.dim : layers_.back().cols) + 1, width);
    const double bound = std::sqrt(6 / static_cast<double>(inputs.size()));
    parallel_for(std::ssize(inputs), [&](Index i, int /*thread*/) {
      Random random(seed, Purpose::kInitial, parameters_.size(), inputs[i]);
      for (float& weight : weights.row(inputs[i])) weight = random.symmetric(bound);
    });
    layers_.push_back(
        parameters_.emplace_back(comm, fmt::format("layer{}", parameters_.size()), std::move(weights)).value());
    inputs.resize(width);
    std::iota(inputs.begin(), inputs.end(), 0);
  }
}

void LayerWeights::announce(const Network& network) {
  if (!is_sparse_) return;
  touched_.add(layers_[0].rows, network.sparse_input().columns);
  touched_.announce(layers_[0].rows);
}

void LayerWeights::update(const Update& update, Network& network) {
  const std::span<const Node> touched = is_sparse_ ? touched_.list() : std::span<const Node>();
  if (is_sparse_) parameters_[0].touch(touched);
  for (size_t layer = 0; layer < layers_.size(); ++layer) {
    network.weight_gradient(layer, touched, parameters_[layer].take_tiles(update));
    parameters_[layer].send(update);
  }
  for (Parameter& parameter : parameters_) parameter.update(update);
}

void LayerWeights::list_parameters(std::vector<Parameter*>& parameters) {
  for (Parameter& parameter : parameters_) parameters.push_back(&parameter);
}

void LayerWeights::list_tensors(Tensors& tensors) const {
  for (const Parameter& parameter : parameters_) parameter.list_tensors(tensors);
}

}  // namespace krein
