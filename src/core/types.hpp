#pragma once

#include <bit>
#include <cstdint>
#include <iterator>
#include <limits>

namespace krein {

/// Every count, offset and position.
using Index = std::int64_t;

/// A node's number: its place among the sorted ids, which does not depend on the number of ranks.
using Node = std::uint32_t;

/// One bit of a `Node` is left to tell a node's source vector from its target vector.
inline constexpr Index kMaxNodes = std::numeric_limits<std::int32_t>::max();

constexpr Index divide_up(Index count, Index unit) { return (count + unit - 1) / unit; }
constexpr Index round_up(Index count, Index unit) { return divide_up(count, unit) * unit; }

/// The positions [begin, end).
struct Range {
  Index begin = 0;
  Index end = 0;

  constexpr Index size() const { return end - begin; }
  constexpr bool contains(Index position) const { return begin <= position && position < end; }

  /// Piece `index` of `pieces` whose sizes differ by at most one.
  constexpr Range piece(Index index, Index pieces) const {
    return {begin + (size() * index / pieces), begin + (size() * (index + 1) / pieces)};
  }

  /// The common positions; empty, and inside this range, where there are none.
  constexpr Range operator&(Range other) const {
    const auto clamp = [this](Index position) { return position < begin ? begin : (position > end ? end : position); };
    return {clamp(other.begin), clamp(other.end)};
  }

  constexpr Range operator+(Index offset) const { return {begin + offset, end + offset}; }
  constexpr Range operator-(Index origin) const { return {begin - origin, end - origin}; }
  constexpr bool operator==(const Range&) const = default;
};

/// The upper half of a float.
struct Bf16 {
  std::uint16_t bits;

  explicit operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16U); }
};

}  // namespace krein
