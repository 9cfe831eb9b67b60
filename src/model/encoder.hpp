#pragma once

#include <span>

#include "optim/update.hpp"

namespace krein {

/// What an encoder gives for a node: one vector of `width` numbers, or a source and then a target vector.
struct OutputShape {
  Index width;
  Index sides;

  Index columns() const { return width * sides; }

  /// A slot of a batch names one vector.
  Node slot(Node node, bool is_target) const { return sides == 1 ? node : (2 * node) + (is_target ? 1 : 0); }
  Node node_of(Node slot) const { return sides == 1 ? slot : slot / 2; }
  Index side_of(Node slot) const { return sides == 1 ? 0 : slot % 2; }
};

/// y = f(x), for nodes of any rank. Every method but `flops` is collective.
class Encoder {
 public:
  virtual ~Encoder() = default;

  /// Points `rows` at the vectors of the `slots`, as training sees them. Both stay in use until `update` returns.
  virtual void forward(Index step, std::span<const Node> slots, std::span<const float*> rows) = 0;

  /// Takes the gradient of each of those rows, which stays in use as long.
  virtual void backward(View<const float> d_rows) = 0;

  virtual void update(const Update& update) = 0;

  /// Tells an encoder that reads the dataset's edges that there are more.
  virtual void edges_changed() {}

  /// The outputs of this rank's nodes, without dropout; valid until the next call of any method.
  virtual View<const float> encode_owned() = 0;

  /// The same for keeps. The encoder is spent.
  virtual Matrix<float> release_owned() = 0;

  /// They are valid until the next step.
  virtual void list_tensors(Tensors& tensors) = 0;

  /// Of the products in this rank's steps so far.
  virtual double flops() const { return 0; }
};

}  // namespace krein
