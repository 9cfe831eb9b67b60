#pragma once

#include <string_view>
#include <vector>

#include "core/auto.hpp"
#include "graph/dataset.hpp"

// The methods that are solved rather than trained. Each is collective, and takes the graph as undirected.
namespace krein::solve {

/// docs/classical.md has the meaning of each value. What is left open may depend on what the solver finds.
struct Spec {
  std::string method;
  Index seed = 0;
  Index iterations = 0;
  bool bf16 = false;
  Auto<Index> dim;
  Auto<Index> rank;
  Auto<double> tolerance;
  Auto<Index> window;
  Auto<double> negative_weight;
};

struct Solution {
  Matrix<float> vectors;  ///< this rank's rows
  std::vector<double> eigenvalues;

  /// LPP: the affine map from features to vectors. Its last row is the offset.
  Matrix<float> map;

  /// MDS: the stress over the sum of squared distances, before each iteration and after the last. With landmarks the
  /// iterations are theirs, and the last value is between them and all nodes.
  std::vector<double> stress;

  Spec chosen;  ///< with nothing open that the method reads
};

/// Minimises tr(Z'LZ) subject to Z'DZ = I, with each component's mean at the origin (Belkin and Niyogi 2003).
Solution eigenmaps(const Comm& comm, Spec spec, const Dataset& dataset);

/// Factorises the matrix that skip-gram factorises implicitly (Qiu et al. 2018, algorithm 4).
Solution netmf(const Comm& comm, Spec spec, const Dataset& dataset);

/// Eigenmaps in which Z is an affine function of the features (He and Niyogi 2003).
Solution lpp(const Comm& comm, Spec spec, const Dataset& dataset);

/// Minimises the squared differences between the vectors' distances and the lengths of shortest paths.
Solution mds(const Comm& comm, Spec spec, const Dataset& dataset);

/// The one that `method` names.
Solution by_method(const Comm& comm, const Spec& spec, const Dataset& dataset);

/// K: `usual` if it is left open, but never more than the `available` independent directions, which are those `of`
/// something.
Index settle_dim(Spec& spec, Index usual, Index available, std::string_view of);

}  // namespace krein::solve
