#pragma once

#include <vector>

#include "graph/dataset.hpp"
#include "graph/product.hpp"

namespace krein::solve {

/// The random walk P = D^-1 A on a graph taken as undirected. It is symmetric in the inner product x'Dy, and has the
/// eigenvalues of D^-1/2 A D^-1/2; unlike that matrix it needs no value per edge. An isolated node's row is zero.
struct Transition {
  Transition(const Comm& ranks, const Dataset& dataset);

  /// out = P x, where x has room for the halo. Collective.
  void apply(View<double> x, View<double> out);

  Index rows() const { return adjacency.rows(); }
  Index height() const { return adjacency.height(); }

  Comm comm;
  Partition partition;
  SparseProduct adjacency;
  std::vector<double> degrees;
  std::vector<float> inverse_degrees;  ///< 0 where the degree is
  double volume = 0;                   ///< the sum of all degrees
};

}  // namespace krein::solve
