#pragma once

#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>

#include <span>
#include <vector>

#include "backend/device/platform.hpp"

namespace krein::device {

// KREIN_ON_CARD marks a lambda that runs on the card. It copies what it uses, so it must not use `this`.
#ifdef __CUDACC__
#define KREIN_ON_CARD __device__

struct ThrustScratch {
  using value_type = char;
  char* allocate(std::ptrdiff_t bytes) { return static_cast<char*>(device::allocate(bytes)); }
  void deallocate(char* memory, std::size_t /*bytes*/) { release(memory); }
};

inline auto on_card() { return thrust::cuda::par_nosync(ThrustScratch()); }
inline auto indices(Index /*count*/) { return thrust::counting_iterator<Index>(0); }
#else
#define KREIN_ON_CARD

inline auto on_card() { return thrust::host; }

/// Backwards, so that tests notice a body that leans on the order.
inline auto indices(Index count) { return std::make_reverse_iterator(thrust::counting_iterator<Index>(count)); }
#endif

/// Calls `body(i)` for each i in [0, count), all at once.
template <class Body>
void for_each(Index count, const Body& body) {
  if (count > 0) run([&] { thrust::for_each_n(on_card(), indices(count), count, body); });
}

template <class T>
void fill(T* first, Index count, T value) {
  for_each(count, [=] KREIN_ON_CARD(Index i) { first[i] = value; });
}

template <class T>
void multiply(const Products<T>& products) {
  const Index outputs = products.count * products.rows * products.cols;
  outputs > 0 && products.terms > 0 ? run(products) : fill<T>(products.c, outputs, 0);
}

/// Numbers on the card.
template <class T>
class Array {
 public:
  Array() = default;
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array() { release(data_); }

  /// Null when it is empty.
  T* data() const { return size_ > 0 ? data_ : nullptr; }
  Index size() const { return size_; }

  /// Keeps its memory, so scratch stops allocating. The numbers are lost if it has to grow.
  T* resize(Index size) {
    if (size > capacity_) {
      const Index wanted = capacity_ == 0 ? size : size + (size / 4);
      release(data_);
      data_ = nullptr;
      capacity_ = 0;
      data_ = static_cast<T*>(allocate(wanted * sizeof(T)));
      capacity_ = wanted;
    }
    size_ = size;
    return data();
  }

  T* assign(Index size, T value) {
    fill(resize(size), size, value);
    return data();
  }

  T* upload(std::span<const T> numbers) {
    if (resize(std::ssize(numbers)) != nullptr) copy_in(data_, numbers.data(), numbers.size_bytes());
    return data();
  }

  void download(Index first, std::span<T> numbers) const {
    if (!numbers.empty()) copy_out(numbers.data(), data_ + first, numbers.size_bytes());
  }

  /// A copy on the host, valid until the next call.
  std::span<T> staged() {
    staged_.resize(size_);
    download(0, staged_);
    return staged_;
  }

 private:
  T* data_ = nullptr;
  Index size_ = 0;
  Index capacity_ = 0;
  std::vector<T> staged_;
};

}  // namespace krein::device
