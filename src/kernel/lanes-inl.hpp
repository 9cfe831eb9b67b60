// Loops over vectors with a ragged end. Highway compiles this once for each target, hence the toggled guard.
#if defined(KREIN_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef KREIN_LANES_INL
#undef KREIN_LANES_INL
#else
#define KREIN_LANES_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <type_traits>

#include "core/types.hpp"

HWY_BEFORE_NAMESPACE();
namespace krein::kernel::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::ScalableTag<T>;
template <class T>
using Vector = hn::Vec<Tag<T>>;
template <class T>
inline constexpr Index kLanes = hn::MaxLanes(Tag<T>());

template <class T>
HWY_INLINE Vector<T> splat(T value) {
  return hn::Set(Tag<T>(), value);
}

template <class V>
HWY_INLINE auto total(V lanes) {
  return hn::GetLane(hn::SumOfLanes(hn::DFromV<V>(), lanes));
}

/// With as many vectors as lanes, lane j of the result is the total of vector j. A tree of pairwise sums takes three
/// instructions a vector, against eight for `total`.
template <int kCount, class V>
HWY_INLINE V totals(const V* vectors) {
  if constexpr (kCount == 1) {
    return vectors[0];
  } else {
    const V low = totals<kCount / 2>(vectors);
    const V high = totals<kCount / 2>(vectors + (kCount / 2));
    // Found by their arguments, since Highway's scalar target has neither.
    return hn::Add(ConcatEven(hn::DFromV<V>(), high, low), ConcatOdd(hn::DFromV<V>(), high, low));
  }
}

/// The floats whose upper halves these are.
template <class Halves>
HWY_INLINE Vector<float> widened(Halves halves) {
  return hn::BitCast(Tag<float>(), hn::ShiftLeft<16>(hn::PromoteTo(Tag<uint32_t>(), halves)));
}

/// All the lanes of a vector.
template <class T>
struct Whole {
  HWY_INLINE Vector<T> load(const T* from) const { return hn::LoadU(Tag<T>(), from); }
  HWY_INLINE void store(Vector<T> lanes, T* to) const { hn::StoreU(lanes, Tag<T>(), to); }
  HWY_INLINE Vector<T> or_else(Vector<T> lanes, T /*filler*/) const { return lanes; }

  HWY_INLINE Vector<float> load(const Bf16* from) const {
    const auto halves = hn::LoadU(hn::Rebind<uint16_t, Tag<float>>(), &from->bits);
    return widened(halves);
  }

  /// Rounds to the nearest; Highway's own conversion truncates, which biases every product.
  HWY_INLINE void store(Vector<float> lanes, Bf16* to) const {
    const hn::Rebind<uint16_t, Tag<float>> halves;
    const auto rounded = hn::ShiftRight<16>(hn::Add(hn::BitCast(Tag<uint32_t>(), lanes), splat<uint32_t>(0x8000)));
    hn::StoreU(hn::TruncateTo(halves, rounded), halves, &to->bits);
  }
};

/// The first `count` lanes; the others load as zero.
template <class T>
struct Part {
  Index count;

  HWY_INLINE auto mask() const { return hn::FirstN(Tag<T>(), count); }
  HWY_INLINE Vector<T> or_else(Vector<T> lanes, T filler) const { return hn::IfThenElse(mask(), lanes, splat(filler)); }

  template <class Stored>
  HWY_INLINE Vector<T> load(const Stored* from) const {
    if constexpr (std::is_same_v<Stored, T> && !HWY_MEM_OPS_MIGHT_FAULT) {
      return hn::MaskedLoad(mask(), Tag<T>(), from);
    } else if constexpr (!HWY_MEM_OPS_MIGHT_FAULT) {
      const hn::Rebind<uint16_t, Tag<T>> halves;
      return widened(hn::MaskedLoad(hn::FirstN(halves, count), halves, &from->bits));
    } else {
      std::array<Stored, kLanes<T>> padded{};
      std::copy_n(from, count, padded.data());
      return Whole<T>().load(padded.data());
    }
  }

  template <class Stored>
  HWY_INLINE void store(Vector<T> lanes, Stored* to) const {
    if constexpr (std::is_same_v<Stored, T> && !HWY_MEM_OPS_MIGHT_FAULT) {
      hn::BlendedStore(lanes, mask(), Tag<T>(), to);
    } else {
      std::array<Stored, kLanes<T>> padded;
      Whole<T>().store(lanes, padded.data());
      std::copy_n(padded.data(), count, to);
    }
  }
};

/// Calls `body(offset, lanes)` for each vector of `count` elements, where `lanes` is a `Whole` or the last `Part`.
template <class T = float, class Body>
HWY_INLINE void for_lanes(Index count, const Body& body) {
  Index at = 0;
  for (; at + kLanes<T> <= count; at += kLanes<T>) body(at, Whole<T>());
  if (at < count) body(at, Part<T>{count - at});
}

/// Up to `kVectors` vectors of a row that stay in registers while other rows are added to them.
template <class T, int kVectors, class Last>
struct Strip {
  static constexpr int kSize = kVectors;
  Last last;

  /// Calls `body(v, offset, lanes)` for each of them, unrolled.
  template <class Body>
  HWY_INLINE void each(const Body& body) const {
#pragma GCC unroll 16
    for (int v = 0; v + 1 < kVectors; ++v) body(v, v * kLanes<T>, Whole<T>());
    body(kVectors - 1, (kVectors - 1) * kLanes<T>, last);
  }
};

/// Covers [at, count) with strips of at most `kMost` vectors, calling `body(offset, strip)` for each.
template <class T, int kMost, class Body>
HWY_INLINE void for_strips(Index count, const Body& body, Index at = 0) {
  for (; at + (kMost * kLanes<T>) <= count; at += kMost * kLanes<T>) body(at, Strip<T, kMost, Whole<T>>());
  const Index in_last = count - at - ((kMost - 1) * kLanes<T>);
  if (in_last > 0) {
    body(at, Strip<T, kMost, Part<T>>{{in_last}});
  } else if constexpr (kMost > 1) {
    for_strips<T, kMost - 1>(count, body, at);
  }
}

}  // namespace krein::kernel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
