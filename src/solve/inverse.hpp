#pragma once

#include <memory>

#include "solve/transition.hpp"

namespace krein::solve {

/// (I - P)^-1, by a sparse Cholesky factor on the root. Paths, trees, roads and meshes have eigenvalues too close for
/// any polynomial of P to tell apart, and those are the graphs whose factor stays sparse. All calls are collective.
class Inverse {
 public:
  /// With `fixed`, which has a number for each row, it is that of the rows and columns where this is 0.
  explicit Inverse(Transition& walk, std::span<const Node> fixed = {});
  Inverse(const Inverse&) = delete;
  Inverse& operator=(const Inverse&) = delete;
  ~Inverse();

  /// Not if the factor would fill in, nor for a large graph on several ranks, which none of them may gather.
  bool exists() const { return exists_; }

  /// For columns that are centred in each component without a fixed row. They do not come back centred.
  void apply(View<double> x) const;

 private:
  struct Factor;

  const Transition& walk_;
  std::unique_ptr<Factor> factor_;
  bool exists_ = false;
};

}  // namespace krein::solve
