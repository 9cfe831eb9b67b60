#pragma once

#include "graph/dataset.hpp"
#include "graph/product.hpp"

namespace krein {

/// Kipf and Welling's filter S = D^-1/2 (A + I) D^-1/2, where D counts the added loops, on the dataset's edges taken as
/// undirected. A node without edges keeps its own row. All calls are collective.
class Convolution {
 public:
  Convolution(const Comm& comm, const Dataset& dataset);

  /// This rank's rows of S.
  const SparseRows& filter() const { return filter_; }

  Matrix<float> operator()(View<const float> rows);

  /// Sparse features stay sparse.
  Features operator()(const Features& features);

 private:
  SparseRows filter_;
  SparseProduct product_;
};

}  // namespace krein
