#pragma once

#include "model/batch_nodes.hpp"
#include "model/layer_weights.hpp"

namespace krein {

/// A linear map or MLP of a node's features. A step fetches the features of its distinct nodes from their owners and
/// encodes each node once, however often it was drawn.
class FeatureEncoder final : public Encoder {
 public:
  FeatureEncoder(const Comm& comm, const Settings& settings, const Dataset& dataset, OutputShape shape);

  void forward(Index step, std::span<const Node> slots, std::span<const float*> rows) override;
  void backward(View<const float> d_rows) override;
  void update(const Update& update) override { weights_.update(update, *network_); }
  View<const float> encode_owned() override;
  Matrix<float> release_owned() override;
  void list_tensors(Tensors& tensors) override { weights_.list_tensors(tensors); }
  double flops() const override { return network_->flops(); }

 private:
  const Settings& settings_;
  const Dataset& dataset_;
  LayerWeights weights_;
  std::unique_ptr<Network> network_;
  Matrix<float> owned_;

  BatchNodes nodes_;
  Features fetched_;  ///< a row for each of their places, as have the next two
  Buffer<std::uint32_t> dropout_keys_;
  Matrix<float> d_output_;
};

}  // namespace krein
