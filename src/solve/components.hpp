#pragma once

#include "solve/transition.hpp"

namespace krein::solve {

/// The connected components. Their indicators are the eigenvectors of P with eigenvalue 1. All calls are collective.
class Components {
 public:
  explicit Components(Transition& walk);

  Index count() const { return count_; }  ///< of those with an edge
  Index isolated() const { return isolated_; }

  /// The nodes in the largest.
  Index largest() const;

  /// Subtracts from each row its component's mean, weighted by degree. The rows of isolated nodes become zero.
  void centre(View<double> x) const;

  /// Zeroes the components whose part of tr(X'DX) is below `floor`.
  void clear_faint(View<double> x, double floor) const;

 private:
  /// Replaces each piece's row by the sum over its whole component.
  void join(View<double> of_piece) const;

  const Transition& walk_;
  Buffer<Index> piece_of_;  ///< for each row; a piece is this rank's part of a component
  Route route_;             ///< takes each piece to the owner of its component's first node
  Buffer<Index> joined_;    ///< for each piece that arrives, its component among those that meet here
  Index meeting_ = 0;
  Index count_ = 0;
  Index isolated_ = 0;
};

}  // namespace krein::solve
