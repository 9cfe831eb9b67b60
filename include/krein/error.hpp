#pragma once

#include <stdexcept>

namespace krein {

/// Bad input or a failing environment. The message names the cause and is fit to show to a user as it is.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace krein
