#pragma once

#include <cstdint>

#include "core/matrix.hpp"

namespace krein::kernel {

/// Rows of bytes are a whole number of these wide.
inline constexpr Index kByteUnit = 16;

/// out[i] = query . matrix.row(rows[i]), on the calling thread.
void dot_rows(std::span<const float> query, View<const std::int8_t> matrix, std::span<const Node> rows, float* out);

}  // namespace krein::kernel
