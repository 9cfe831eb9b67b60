#pragma once

#include "krein/error.hpp"

namespace krein {

/// Training has left the finite numbers. All ranks throw it together, so a caller may catch it and go on.
class Divergence : public Error {
 public:
  using Error::Error;
};

}  // namespace krein
