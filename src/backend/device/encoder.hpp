#pragma once

#include "backend/device/sampling.hpp"
#include "backend/device/weights.hpp"

namespace krein::device {

/// The vectors of a batch's slots.
struct SlotVectors {
  const float* rows;
  const Node* places;  ///< of each slot, among the rows
  Index width;

  KREIN_PORTABLE const float* of(Index slot) const { return rows + (places[slot] * width); }
};

class CardEncoder {
 public:
  virtual ~CardEncoder() = default;

  virtual SlotVectors forward(Index step, const FlatBatch& batch) = 0;

  /// Takes the gradient of each slot's vector, and moves the weights.
  virtual void descend(Index step, double rate, const FlatBatch& batch, const float* d_slots) = 0;

  double flops = 0;
};

}  // namespace krein::device
