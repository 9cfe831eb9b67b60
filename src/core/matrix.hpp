#pragma once

#include <algorithm>
#include <cassert>
#include <span>
#include <type_traits>

#include "core/buffer.hpp"
#include "core/types.hpp"

namespace krein {

/// Pointers make this a `memmove`; `std::ranges::copy` of a span moves one number at a time in libstdc++ 12.
template <class From, class To>
void copy_row(std::span<From> row, To* to) {
  std::copy_n(row.data(), row.size(), to);
}

/// A row-major matrix that someone else owns.
template <class T>
struct View {
  T* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index stride = 0;

  View() = default;
  View(T* first, Index height, Index width, Index step) : data(first), rows(height), cols(width), stride(step) {}
  View(T* first, Index height, Index width) : View(first, height, width, width) {}

  template <class U>
  View(const View<U>& other, std::enable_if_t<std::is_same_v<const U, T>, int> /*adds_const*/ = 0)
      : View(other.data, other.rows, other.cols, other.stride) {}

  T& operator()(Index i, Index j) const { return data[(i * stride) + j]; }
  std::span<T> row(Index i) const { return {data + (i * stride), static_cast<size_t>(cols)}; }
  View slice(Range range) const { return {data + (range.begin * stride), range.size(), cols, stride}; }
  View columns(Range range) const { return {data + range.begin, rows, range.size(), stride}; }

  /// `count` rows, `step` apart.
  View every(Index step, Index first, Index count) const {
    return {data + (first * stride), count, cols, stride * step};
  }

  std::span<T> flat() const {
    assert(stride == cols || rows <= 1);
    return {data, static_cast<size_t>(rows * cols)};
  }

  void fill(T value) const {
    for (Index i = 0; i < rows; ++i) std::ranges::fill(row(i), value);
  }

  void copy_from(View<const T> source) const {
    assert(source.rows == rows && source.cols == cols);
    for (Index i = 0; i < rows; ++i) copy_row(source.row(i), row(i).data());
  }
};

/// A view that owns its numbers. It moves but does not copy: say `Matrix(view)` for a copy.
template <class T>
class Matrix : public View<T> {
 public:
  Matrix() = default;

  /// All zeros.
  Matrix(Index height, Index width) {
    resize(height, width);
    std::ranges::fill(storage_, T{});
  }

  explicit Matrix(View<const T> source) {
    resize(source.rows, source.cols);
    this->copy_from(source);
  }

  Matrix(const Matrix&) = delete;
  Matrix(Matrix&& other) noexcept { swap(other); }
  Matrix& operator=(const Matrix&) = delete;
  Matrix& operator=(Matrix&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Matrix() = default;

  /// Keeps its memory, so scratch matrices stop allocating. Rows that remain keep their values if the width does.
  void resize(Index height, Index width) { reshape(height, width, width); }

  /// The same, with rows an odd number of cache lines apart, so that a column spreads over all the cache's sets.
  void resize_aligned(Index height, Index width) {
    constexpr Index kLine = 64 / sizeof(T);
    reshape(height, width, (divide_up(width, kLine) | 1) * kLine);
  }

  View<T> view() const { return *this; }

 private:
  void reshape(Index height, Index width, Index step) {
    if (height * step > std::ssize(storage_)) {
      step == width ? storage_.resize(height * step) : storage_.resize(height * step, T{});
    }
    static_cast<View<T>&>(*this) = {storage_.data(), height, width, step};
  }

  void swap(Matrix& other) noexcept {
    std::swap<View<T>>(*this, other);
    storage_.swap(other.storage_);
  }

  Buffer<T> storage_;
};

/// A list of numbers as a matrix of one column.
template <class List>
auto as_column(List& list) {
  return View<std::remove_pointer_t<decltype(list.data())>>(list.data(), std::ssize(list), 1);
}

}  // namespace krein
