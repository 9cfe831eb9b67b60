#pragma once

#include <cstdint>

#include "core/random.hpp"

namespace krein::formula {

/// A step's key for each node, so that a node's dropout is the same on whichever rank encodes it.
class DropoutKeys {
 public:
  DropoutKeys(Index seed, Index step) : key_(Random(seed, Purpose::kDropout, step).bits()) {}

  KREIN_PORTABLE std::uint32_t of(Node node) const { return static_cast<std::uint32_t>(mix(key_ + node)); }

 private:
  std::uint64_t key_;
};

/// Drops unit u of row i as a function of (keys[i], u) alone, and scales up the others.
struct Dropout {
  float rate = 0;
  const std::uint32_t* keys = nullptr;
  Index first_unit = 0;

  /// Each layer's units take their own stretch of a row's random numbers.
  static Index first_unit_of(Index layer) { return -(layer << 20U); }

  KREIN_PORTABLE float gain() const { return 1 / (1 - rate); }
  KREIN_PORTABLE std::int32_t threshold() const { return static_cast<std::int32_t>(rate * 0x1p31F); }
  KREIN_PORTABLE std::uint32_t counter(Index row) const { return keys[row] + static_cast<std::uint32_t>(first_unit); }

  /// Two rounds of multiply and shift, with the constants of Wellons's lowbias32.
  KREIN_PORTABLE bool passes(std::uint32_t count) const {
    std::uint32_t x = count * 0x7FEB352DU;
    x = (x ^ (x >> 15U)) * 0x846CA68BU;
    return static_cast<std::int32_t>(x >> 1U) >= threshold();
  }

  KREIN_PORTABLE bool keeps(Index row, Index unit) const {
    return passes(counter(row) + static_cast<std::uint32_t>(unit));
  }
};

/// The gradient through a ReLU and dropout, from what they gave.
KREIN_PORTABLE inline float gated(float gradient, float activation, float gain) {
  return activation > 0 ? gain * gradient : 0;
}

}  // namespace krein::formula
