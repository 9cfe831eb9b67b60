#pragma once

#include "formula/loops.hpp"

namespace krein::kernel {

/// The processor's policy for formulas: loops of a fixed length, each of which the compiler turns into one pass over
/// vectors of `kLanes` floats. A ragged end is the same pass under a mask.
template <int kLanes>
struct VectorLoops {
  /// For bodies that touch 16-bit numbers, of which a vector holds twice as many.
  using OfHalves = VectorLoops<2 * kLanes>;
  /// Calls `before(k)` ahead of each vector.
  template <class Body, class Before>
  static void each(Index count, const Body& body, const Before& before) {
    const auto call = [&](Index k, int /*lane*/, bool is_inside) {
      if (is_inside) body(k);
    };
    lanes(count, call, before);
  }

  template <class Body>
  static void each(Index count, const Body& body) {
    each(count, body, [](Index /*k*/) {});
  }

  template <class Body>
  static auto sum(Index count, const Body& body) {
    return sums(count, [&](Index k) { return formula::Two<decltype(body(0))>{body(k), 0}; }).first;
  }

  template <class Body>
  static auto sums(Index count, const Body& body) {
    using T = decltype(body(0).first);
    T first[kLanes] = {};
    T second[kLanes] = {};
    const auto call = [&](Index k, int lane, bool is_inside) {
      const auto terms = is_inside ? body(k) : formula::Two<T>{0, 0};
      first[lane] += terms.first;
      second[lane] += terms.second;
    };
    lanes(count, call, [](Index /*k*/) {});
    const auto add = [](T a, T b) { return a + b; };
    return formula::Two<T>{fold<kLanes>(first, add), fold<kLanes>(second, add)};
  }

  template <class Body>
  static float max(Index count, const Body& body) {
    const auto larger = [](float a, float b) { return a > b ? a : b; };
    float most[kLanes];
#pragma omp simd
    for (int lane = 0; lane < kLanes; ++lane) most[lane] = -INFINITY;
    const auto call = [&](Index k, int lane, bool is_inside) {
      most[lane] = larger(is_inside ? body(k) : -INFINITY, most[lane]);
    };
    lanes(count, call, [](Index /*k*/) {});
    return fold<kLanes>(most, larger);
  }

 private:
  template <class Body, class Before>
  static void lanes(Index count, const Body& body, const Before& before) {
    Index at = 0;
    for (; at + kLanes <= count; at += kLanes) {
      before(at);
#pragma omp simd
      for (int lane = 0; lane < kLanes; ++lane) body(at + lane, lane, true);
    }
    if (at == count) return;
    before(at);
    const int rest = static_cast<int>(count - at);
#pragma omp simd
    for (int lane = 0; lane < kLanes; ++lane) body(at + lane, lane, lane < rest);
  }

  template <int kCount, class T, class Join>
  static T fold(const T* values, const Join& join) {
    if constexpr (kCount == 1) {
      return values[0];
    } else {
      T halves[kCount / 2];
#pragma omp simd
      for (int lane = 0; lane < kCount / 2; ++lane) halves[lane] = join(values[lane], values[lane + (kCount / 2)]);
      return fold<kCount / 2>(halves, join);
    }
  }
};

/// The floats in a vector of the instruction set that the other kernels have chosen.
int float_lanes();

#ifdef __x86_64__
template <class Work>
[[gnu::flatten, gnu::target("avx512f,avx512vl,avx512bw,avx512dq,fma")]] auto with_avx512(Work work) {
  return work(VectorLoops<16>());
}

template <class Work>
[[gnu::flatten, gnu::target("avx2,fma")]] auto with_avx2(Work work) {
  return work(VectorLoops<8>());
}
#endif

template <class Work>
[[gnu::flatten, gnu::noinline]] auto with_baseline(Work work) {
  return work(VectorLoops<4>());
}

/// Returns `work(loops)`, which is compiled for each instruction set with all that it calls inlined.
template <class Work>
auto vectorized(const Work& work) {
#ifdef __x86_64__
  const int lanes = float_lanes();
  if (lanes == 16) return with_avx512(work);
  if (lanes == 8) return with_avx2(work);
#endif
  return with_baseline(work);
}

/// The same for cheap formulas over rows of this width. A few numbers are done sooner one by one than under a mask.
template <class Work>
auto vectorized(Index width, const Work& work) {
  constexpr Index kLeastForVectors = 16;
  return width < kLeastForVectors ? work(formula::PlainLoops()) : vectorized(work);
}

}  // namespace krein::kernel
