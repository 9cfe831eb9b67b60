#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "core/types.hpp"

// What the pipeline needs of a card, beside Thrust. cuda.cu has it on CUDA, and the tests have it on the host. Work is
// done in the order of the calls, and only `copy_out` need wait for it.
namespace krein::device {

std::string take_card(int local_rank);

void* allocate(std::size_t bytes);
void release(void* memory) noexcept;
void copy_in(void* card, const void* host, std::size_t bytes);
void copy_out(void* host, const void* card, std::size_t bytes);

/// Calls `launch`, which starts work on the card's memory.
void run(const std::function<void()>& launch);

/// So many products c = a b, of `rows` by `terms` and `terms` by `cols`. Each matrix is dense, row-major and follows
/// the one before. A transposed factor is stored as its transpose. No size is 0.
template <class T>
struct Products {
  Index rows;
  Index cols;
  Index terms;
  const T* a;
  bool a_is_transposed;
  const T* b;
  bool b_is_transposed;
  T* c;
  Index count = 1;
};

void run(const Products<float>& products);
void run(const Products<double>& products);

}  // namespace krein::device
