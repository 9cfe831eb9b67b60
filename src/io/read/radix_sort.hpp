#pragma once

#include <algorithm>
#include <array>
#include <numeric>

#include "core/buffer.hpp"
#include "core/types.hpp"

namespace krein::io {

/// Sorts by the low `bits` of `key(item)`, least significant digit first; the higher bits must be equal in all items.
template <class T, class Key>
void radix_sort(Buffer<T>& items, Buffer<T>& scratch, int bits, const Key& key) {
  constexpr int kMaxDigitBits = 12;
  if (items.size() < 256) {
    std::ranges::sort(items, {}, key);
    return;
  }
  const int digit_bits = static_cast<int>(divide_up(bits, divide_up(bits, kMaxDigitBits)));
  const std::uint64_t mask = (std::uint64_t{1} << digit_bits) - 1;
  std::array<size_t, size_t{1} << kMaxDigitBits> starts{};
  scratch.resize(items.size());
  for (int shift = 0; shift < bits; shift += digit_bits) {
    std::fill_n(starts.begin(), mask + 1, 0);
    for (const T& item : items) ++starts[(key(item) >> shift) & mask];
    if (starts[(key(items[0]) >> shift) & mask] == items.size()) continue;
    std::exclusive_scan(starts.begin(), starts.begin() + mask + 1, starts.begin(), size_t{0});
    T* const sorted = scratch.data();
    for (const T& item : items) sorted[starts[(key(item) >> shift) & mask]++] = item;
    items.swap(scratch);
  }
}

}  // namespace krein::io
