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

  /// Vectors of about unit length, for components that a method has no coordinates for: a random point for each
  /// component, around which its nodes lie the closer together the more short walks join them. They are a random
  /// projection of its diffusion map (Coifman and Lafon 2006). The rows of isolated nodes are zero.
  Matrix<double> diffusion_layout(Index width, Index seed) const;

  /// Leading eigenvectors lie in the large components, and leave the others on a point or a line, where nothing tells
  /// their nodes apart. This replaces their `vectors` by that layout, at the scale of the rest. The eigenvectors are
  /// orthonormal under these weights of the rows, or plainly without any.
  void place_small(View<const double> eigenvectors, std::span<const double> weights, Index seed,
                   View<float> vectors) const;

 private:
  /// Replaces each piece's row by the sum over its whole component.
  void join(View<double> of_piece) const;

  Transition& walk_;
  Buffer<Node> pieces_;     ///< the first node of each one's component
  Buffer<Index> piece_of_;  ///< for each row; a piece is this rank's part of a component
  Route route_;             ///< takes each piece to the owner of its component's first node
  Buffer<Index> joined_;    ///< for each piece that arrives, its component among those that meet here
  Index meeting_ = 0;
  Index count_ = 0;
  Index isolated_ = 0;
};

}  // namespace krein::solve
