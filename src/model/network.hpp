#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "graph/dataset.hpp"
#include "optim/update.hpp"

namespace krein {

/// The weights of a multilayer perceptron with ReLU between its layers. A layer is (inputs + 1) by outputs: the last
/// row is the bias, which meets a constant input of 1, so that biases need no code of their own.
using Layers = std::vector<View<float>>;

struct DropoutPlan {
  float input = 0;
  float hidden = 0;
  std::span<const std::uint32_t> keys;  ///< one for each row, unless both rates are 0
};

/// One pass of some rows through the layers and back, on all threads. It holds the activations.
class Network {
 public:
  virtual ~Network() = default;

  /// Rows `range` of the input. Sparse features stay sparse.
  virtual View<const float> forward(const Layers& layers, const Features& input, Range range,
                                    const DropoutPlan& dropout) = 0;

  /// The sparse input as the first layer saw it: after dropout, with the constant.
  virtual const SparseRows& sparse_input() const = 0;

  /// Takes the gradient of the outputs back to every layer's. After that the weights may change.
  virtual void backward(View<const float> d_output) = 0;

  /// Hands over the gradient of one layer. With sparse input, the first has a row for each of the `touched` inputs.
  virtual void weight_gradient(size_t layer, std::span<const Node> touched, const TakeTile& take) = 0;

  virtual double flops() const = 0;
};

/// With `bf16`, activations and weights are rounded for the products, whose sums are still float.
std::unique_ptr<Network> make_network(bool bf16);

/// The outputs for all rows, in float and without dropout.
void encode(const Layers& layers, const Features& input, Matrix<float>& output);

}  // namespace krein
