#pragma once

#include <string_view>

#include "core/types.hpp"

namespace krein::io {

/// What the header of a NumPy array says.
struct NpyLayout {
  std::string_view type;  ///< its last character is its size in bytes
  double (*decode)(const char*);
  Index rows = 0;
  Index columns = 1;
  bool by_column = false;
  Index start = 0;  ///< of the values

  Index value_bytes() const { return type.back() - '0'; }
};

/// From the first bytes of an array of numbers with one or two dimensions. `file` is for messages.
NpyLayout read_npy_layout(std::string_view head, std::string_view file);

}  // namespace krein::io
