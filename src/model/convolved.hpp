#pragma once

#include <memory>

#include "graph/convolution.hpp"
#include "model/batch_nodes.hpp"
#include "model/encoder.hpp"
#include "model/neighborhood.hpp"

namespace krein {

/// Y = S f(S X), for any encoder f and the graph's `Convolution` S. With one hidden layer in f this is Kipf and
/// Welling's Y = S relu(S X W0) W1. S X never changes, so it is formed once. A step runs f on the neighbours of its
/// nodes only, and of a hub on a sample of them.
class Convolved final : public Encoder {
 public:
  /// `inner` gives all of a node's columns as one vector.
  Convolved(Comm comm, std::unique_ptr<Encoder> inner, OutputShape shape, Index seed)
      : comm_(std::move(comm)), inner_(std::move(inner)), shape_(shape), seed_(seed) {}

  /// Of a node in one step. On two graphs of DBLP, even 8 gave the AUC that all did.
  static constexpr Index kMostNeighbors = 16;

  void add_footprint(const Workload& work, Footprint& need) const override;
  void begin(const Dataset& dataset, const Placement* placement) override;
  void inherit(const Encoder& old, const Heritage& heritage) override {
    inner_->inherit(*dynamic_cast<const Convolved&>(old).inner_, heritage);
  }
  void forward(Index step, std::span<const Node> slots, std::span<const float*> rows) override;
  void backward(View<const float> d_rows) override;
  void update(Index step, double rate_share) override { inner_->update(step, rate_share); }
  void list_parameters(std::vector<Parameter*>& parameters) override { inner_->list_parameters(parameters); }
  void edges_changed() override;
  View<const float> encode_owned() override { return owned_ = (*convolution_)(inner_->encode_owned()); }
  void list_tensors(Tensors& tensors) override { inner_->list_tensors(tensors); }
  Matrix<float> finish() override;
  Matrix<float> infer(const Features& features, Convolution* graph) const override;
  void save(io::Hdf5Writer& file) const override { inner_->save(file); }
  void load(const io::Hdf5Reader& file, Range owned) override { inner_->load(file, owned); }
  double flops() const override { return inner_->flops(); }

 private:
  Comm comm_;
  std::unique_ptr<Encoder> inner_;
  OutputShape shape_;
  Index seed_;

  const Dataset* dataset_ = nullptr;
  std::unique_ptr<Convolution> convolution_;
  Dataset smoothed_;  ///< its features are S X
  Matrix<float> owned_;

  std::unique_ptr<BatchNodes> nodes_;
  SparseRows whole_rows_;  ///< theirs of S
  SparseRows filter_;      ///< the same after sampling, whose columns are then positions among the sources
  Neighborhood neighborhood_;
  Buffer<const float*> source_rows_;
  Matrix<float> messages_;  ///< f for each source, and later its gradient
  Matrix<float> outputs_;   ///< Y for each row of the filter, and later its gradient
};

}  // namespace krein
