#pragma once

#include "graph/partition.hpp"
#include "kernel/neural.hpp"
#include "optim/update.hpp"

namespace krein {

/// Weights that every rank holds whole, trained by Adam.
///
/// The gradients are allreduced in two halves with the update between them: each rank receives the sum for its slice
/// of the rows, updates that slice, and sends it to all. That divides Adam's time and memory among the ranks, and
/// replicas cannot drift apart.
class Parameter {
 public:
  Parameter(const Comm& comm, std::string name, Matrix<float> initial);

  View<float> value() const { return value_; }

  /// Where this rank's gradient goes: a row for each row of the value, or for each that was last passed to `touch`.
  View<float> gradient() const { return gradient_; }

  /// Restricts this step to some rows, ascending and the same on all ranks. The others, and their moments, stay as they
  /// are, so a step over very wide sparse features costs what it touches.
  void touch(std::span<const Node> rows);

  /// Takes the gradient in tiles instead. A rank that is alone steps along each at once, and so never writes it to
  /// memory.
  TakeTile take_tiles(const Update& update);

  /// Sums the gradient over the ranks and steps along it, unless that is done. Collective.
  void update(const Update& update);

  void list_tensors(Tensors& tensors) const;

 private:
  Index row_of(Index gradient_row) const { return is_partial_ ? touched_[gradient_row] : gradient_row; }

  /// Leaves the sum over ranks in this rank's slice of `gradient()`, and returns that slice's rows.
  Range reduce();
  void descend(kernel::AdamStep step, Range rows, Range cols, View<const float> tile) const;
  void share(Range mine);

  Comm comm_;
  std::string name_;
  Matrix<float> value_;
  Matrix<float> gradient_;
  Partition slices_;
  Matrix<float> mean_;  ///< Adam's moments, for this rank's slice
  Matrix<float> square_;
  bool is_partial_ = false;
  bool has_stepped_ = false;
  Buffer<Node> touched_;
  std::vector<Index> offsets_;  ///< of each rank's slice in the gradient, in numbers
};

}  // namespace krein
