#pragma once

#include "backend/device/sampling.hpp"
#include "backend/device/weights.hpp"

namespace krein::device {

/// The vectors of a batch's slots.
struct Vectors {
  const float* rows;
  const Node* places;  ///< of each slot, among the rows
  Index width;

  KREIN_PORTABLE const float* of(Index slot) const { return rows + (places[slot] * width); }
};

class Encoder {
 public:
  virtual ~Encoder() = default;

  virtual Vectors forward(Index step, const Batch& batch) = 0;

  /// Takes the gradient of each slot's vector, and moves the weights.
  virtual void descend(Index step, double rate, const Batch& batch, const float* d_slots) = 0;

  double flops = 0;
};

}  // namespace krein::device
