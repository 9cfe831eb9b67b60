#pragma once

#include <memory>

#include "model/loss.hpp"
#include "model/similarity.hpp"
#include "sample/batch.hpp"

namespace krein {

/// From a block's encoded rows to its loss and their gradients: lift, multiply, link, loss, and the same backwards.
/// It holds scratch memory, so each thread has its own.
class Objective {
 public:
  virtual ~Objective() = default;

  /// `rows` and `d_rows` have the block's anchors and then its others. Adds lambda's gradient to `d_lambda`.
  virtual double evaluate(const Block& block, Rows rows, View<float> d_rows, kernel::Out d_lambda) = 0;
};

std::unique_ptr<Objective> make_objective(const Similarity& similarity, const LossSpec& spec);

}  // namespace krein
