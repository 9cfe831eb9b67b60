#pragma once

#include <memory>

#include "solve/transition.hpp"

namespace krein::solve {

/// (I - P)^-1, by a sparse Cholesky factor on the root. Paths, trees, roads and meshes have eigenvalues too close for
/// any polynomial of P to tell apart, and those are the graphs whose factor stays sparse. All calls are collective.
class Inverse {
 public:
  explicit Inverse(Transition& walk);
  Inverse(const Inverse&) = delete;
  Inverse& operator=(const Inverse&) = delete;
  ~Inverse();

  /// Not if the factor would fill in, nor for a large graph on several ranks, which none of them may gather.
  bool exists() const { return exists_; }

  /// For columns that are centred in each component. They come back scaled to a norm of 1, but no longer centred.
  void apply(View<double> x) const;

 private:
  struct Factor;

  const Transition& walk_;
  std::unique_ptr<Factor> factor_;
  bool exists_ = false;
};

}  // namespace krein::solve
