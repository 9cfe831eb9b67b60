#pragma once

#include <cstddef>
#include <cstdlib>
#include <new>
#include <utility>
#include <vector>

namespace krein {

/// Aligned to a cache line and, when large, backed by huge pages: random rows of a big table are bound by TLB misses.
void* allocate_aligned(std::size_t bytes);

template <class T>
struct BufferAllocator {
  using value_type = T;

  BufferAllocator() = default;
  template <class U>
  BufferAllocator(const BufferAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_aligned(count * sizeof(T))); }
  void deallocate(T* data, std::size_t /*count*/) { std::free(static_cast<void*>(data)); }

  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }

  bool operator==(const BufferAllocator&) const = default;
};

/// A vector for bulk numbers. Unlike `std::vector`, `resize(n)` leaves the new ones uninitialised.
template <class T>
using Buffer = std::vector<T, BufferAllocator<T>>;

}  // namespace krein
