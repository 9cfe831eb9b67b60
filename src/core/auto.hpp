#pragma once

#include <cassert>
#include <utility>

namespace krein {

/// A setting that is chosen from the data unless the user gives it.
template <class T>
class Auto {
 public:
  using Value = T;

  Auto& operator=(T value) {
    value_ = std::move(value);
    is_set_ = true;
    return *this;
  }

  bool is_set() const { return is_set_; }
  bool is(const T& value) const { return is_set_ && value_ == value; }

  /// Takes this value unless it has one.
  void otherwise(T value) {
    if (!is_set_) *this = std::move(value);
  }

  T value_or(T fallback) const { return is_set_ ? value_ : std::move(fallback); }

  const T& operator*() const {
    assert(is_set_);
    return value_;
  }
  const T* operator->() const { return &**this; }

 private:
  T value_{};
  bool is_set_ = false;
};

}  // namespace krein
