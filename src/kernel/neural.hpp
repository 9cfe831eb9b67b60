#pragma once

#include <cstdint>
#include <span>

#include "core/matrix.hpp"

// The element-wise passes of a neural network, on the calling thread.
namespace krein::kernel {

/// Drops unit u of row i as a function of (keys[i], u) alone, and scales up the others.
struct Dropout {
  float rate = 0;
  const std::uint32_t* keys = nullptr;
  Index first_unit = 0;

  float gain() const { return 1 / (1 - rate); }
  std::int32_t threshold() const { return static_cast<std::int32_t>(static_cast<double>(rate) * 0x1p31); }

  /// Two rounds of multiply and shift, with the constants of Wellons's lowbias32.
  static constexpr std::uint32_t kFirst = 0x7FEB352D;
  static constexpr std::uint32_t kSecond = 0x846CA68B;
  bool keeps(Index row, Index unit) const {
    std::uint32_t x = (keys[row] + static_cast<std::uint32_t>(first_unit + unit)) * kFirst;
    x = (x ^ (x >> 15U)) * kSecond;
    return static_cast<std::int32_t>(x >> 1U) >= threshold();
  }
};

/// out = dropout(max(in, floor)): a ReLU for a floor of 0, and none for minus infinity.
void activate(View<const float> in, float floor, Dropout dropout, View<float> out);
void activate(View<const float> in, float floor, Dropout dropout, View<Bf16> out);

/// The gradient through a ReLU and dropout: out = gain * gradient where the unit was active, else 0.
void gate(View<const float> gradient, View<const float> activations, float gain, View<float> out);
void gate(View<const float> gradient, View<const Bf16> activations, float gain, View<Bf16> out);

/// One step of Adam (Kingma and Ba 2015) with decoupled weight decay (Loshchilov and Hutter 2019).
struct AdamStep {
  float rate;    ///< with both bias corrections folded in
  float shrink;  ///< what the weights are multiplied by first

  static constexpr float kBeta1 = 0.9F;
  static constexpr float kBeta2 = 0.999F;
  static constexpr float kEpsilon = 1e-8F;
};

struct AdamState {
  float* mean;
  float* square;
  float* weights;
};

/// Meanwhile it starts to load as much of `next`.
void adam(AdamStep step, std::span<const float> gradient, AdamState state, AdamState next);

}  // namespace krein::kernel
