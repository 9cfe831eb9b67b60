#pragma once

#include "graph/convolution.hpp"
#include "model/feature_encoder.hpp"

namespace krein {

/// Kipf and Welling's two-layer graph convolution, Y = S relu(S X W0) W1, taken as Y = S f(S X) for a network f. S X
/// never changes, so it is formed once. A step runs f on the neighbours of its nodes only, and is still exact.
class GcnEncoder final : public Encoder {
 public:
  GcnEncoder(const Comm& comm, const Settings& settings, const Dataset& dataset, OutputShape shape);

  void forward(Index step, std::span<const Node> slots, std::span<const float*> rows) override;
  void backward(View<const float> d_rows) override;
  void update(const Update& update) override { network_.update(update); }
  void edges_changed() override;
  View<const float> encode_owned() override { return owned_ = convolution_(network_.encode_owned()); }
  Matrix<float> release_owned() override { return convolution_(network_.encode_owned()); }
  void list_tensors(Tensors& tensors) override { network_.list_tensors(tensors); }
  double flops() const override { return network_.flops(); }

 private:
  void list_sources();

  Comm comm_;
  const Dataset& dataset_;
  Convolution convolution_;
  Dataset smoothed_;  ///< its features are S X
  FeatureEncoder network_;
  Matrix<float> owned_;

  BatchNodes nodes_;
  SparseRows filter_;  ///< their rows of S, whose columns are then positions in `sources_`
  Groups distinct_;
  Buffer<Node> sources_;
  Buffer<const float*> source_rows_;
  Matrix<float> messages_;  ///< f for each source, and later its gradient
  Matrix<float> outputs_;   ///< Y for each row of the filter, and later its gradient
};

}  // namespace krein
