#pragma once

#include <cstdint>

#include "core/portable.hpp"
#include "core/types.hpp"

namespace krein {

/// SplitMix64's finaliser (Steele, Lea and Flood 2014): a bijection in which every input bit moves every output bit.
KREIN_PORTABLE constexpr std::uint64_t mix(std::uint64_t x) {
  x = (x ^ (x >> 30U)) * 0xBF58476D1CE4E5B9ULL;
  x = (x ^ (x >> 27U)) * 0x94D049BB133111EBULL;
  return x ^ (x >> 31U);
}

/// Keeps the streams of one seed apart. Stored runs depend on these values, so new ones go last.
enum class Purpose : std::uint8_t {
  kInitial,
  kSplit,
  kEdges,
  kNegatives,
  kWalks,
  kDropout,
  kQueries,
  kSolver,
  kDataset,
  kLabels,
  kNeighbors
};

/// A stream that is a function of its keys alone, such as (seed, purpose, step, item). No state outlives a step, so
/// results do not depend on the order of work and a checkpoint holds no generator.
class Random {
 public:
  template <class... Keys>
  KREIN_PORTABLE explicit Random(Keys... keys) {
    ((state_ = mix(state_ + kGolden + static_cast<std::uint64_t>(keys))), ...);
  }

  KREIN_PORTABLE std::uint64_t bits() { return mix(state_ += kGolden); }

  /// Passes over so many draws.
  KREIN_PORTABLE void skip(Index draws) { state_ += kGolden * static_cast<std::uint64_t>(draws); }

  /// In [0, count), by Lemire's multiplication; the bias is count / 2^64.
  Index below(Index count) {
    return static_cast<Index>((__uint128_t{bits()} * static_cast<std::uint64_t>(count)) >> 64U);
  }

  /// In [0, 1).
  KREIN_PORTABLE double uniform() { return static_cast<double>(static_cast<Index>(bits() >> 11U)) * 0x1p-53; }

  /// In [-bound, bound).
  float symmetric(double bound) { return static_cast<float>(((2 * uniform()) - 1) * bound); }

 private:
  static constexpr std::uint64_t kGolden = 0x9E3779B97F4A7C15ULL;
  std::uint64_t state_ = 0;
};

/// A keyed shuffle of [0, count) that takes no memory: a bijection on the next power of two, repeated until it lands
/// in range (cycle walking, Black and Rogaway 2002).
class Permutation {
 public:
  KREIN_PORTABLE Permutation(Index count, Random random) : count_(count), key_(random.bits()) {
    unsigned bits = 0;
    while ((Index{1} << bits) < count) ++bits;
    mask_ = (std::uint64_t{1} << bits) - 1;
    shift_ = (bits / 2) + 1;
  }

  KREIN_PORTABLE Index operator()(Index position) const {
    auto x = static_cast<std::uint64_t>(position);
    do {
      for (unsigned round = 0; round < 4; ++round) {
        const std::uint64_t rotated = (key_ << (16 * round)) | (key_ >> ((64 - (16 * round)) % 64));
        x = ((x + rotated) * 0xBF58476D1CE4E5B9ULL) & mask_;
        x ^= x >> shift_;
      }
    } while (static_cast<Index>(x) >= count_);
    return static_cast<Index>(x);
  }

 private:
  Index count_;
  std::uint64_t key_;
  std::uint64_t mask_;
  unsigned shift_;
};

}  // namespace krein
