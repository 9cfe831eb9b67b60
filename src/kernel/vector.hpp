#pragma once

#include <span>

#include "core/types.hpp"

// Passes over one short vector, on the calling thread, with the widest instructions that the processor has.
// An output may be one of the inputs.
namespace krein::kernel {

using In = std::span<const float>;
using Out = std::span<float>;

float dot(In x, In y);
float maximum(In x);

void scale(Out out, float a, In x);                 ///< out = a x
void blend(Out out, float a, In x, float b, In y);  ///< out = a x + b y
void multiply(Out out, In x, In y);                 ///< out = x y, by element

void sum_rows(Out out, std::span<const float* const> rows);
void convert(std::span<Bf16> out, In x);
void convert(Out out, std::span<const Bf16> x);
void convert(std::span<double> out, In x);
void convert(Out out, std::span<const double> x);

/// out = exp(x - shift); returns its sum.
float exponentiate(Out out, In x, float shift = 0);

/// Starts to load a row that will be needed soon.
inline void prefetch(const float* row, Index width) {
  for (Index at = 0; at < width; at += 16) __builtin_prefetch(row + at);
}

}  // namespace krein::kernel
