#pragma once

#include "solve/components.hpp"
#include "solve/dense.hpp"

namespace krein::solve {

struct Accuracy {
  double tolerance;  ///< of each residual |P x - value x|, in the norm of D
  Index products;    ///< it is a failure to need more
  Index seed;
};

/// How many eigenvectors the walk has besides the indicators of its components.
Index spectrum_size(const Transition& walk, const Components& components);

/// The `count` largest eigenvalues of the walk below those of its components, with this rank's rows of eigenvectors X
/// such that X'DX = I. Collective.
Eigenpairs leading_spectrum(Transition& walk, const Components& components, Index count, Accuracy accuracy);

}  // namespace krein::solve
