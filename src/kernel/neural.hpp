#pragma once

#include <cstdint>
#include <span>

#include "core/matrix.hpp"
#include "formula/dropout.hpp"
#include "formula/updates.hpp"

// The element-wise passes of a neural network, on the calling thread.
namespace krein::kernel {

using formula::AdamState;
using formula::AdamStep;
using formula::Dropout;

/// out = dropout(max(in, floor)): a ReLU for a floor of 0, and none for minus infinity.
void activate(View<const float> in, float floor, Dropout dropout, View<float> out);
void activate(View<const float> in, float floor, Dropout dropout, View<Bf16> out);

/// The gradient through a ReLU and dropout: out = gain * gradient where the unit was active, else 0.
void gate(View<const float> gradient, View<const float> activations, float gain, View<float> out);
void gate(View<const float> gradient, View<const Bf16> activations, float gain, View<Bf16> out);

/// Meanwhile it starts to load as much of `next`.
void adam(AdamStep step, std::span<const float> gradient, AdamState state, AdamState next);

}  // namespace krein::kernel
