#pragma once

#include <string_view>
#include <vector>

#include "core/settings.hpp"
#include "graph/dataset.hpp"

// The methods that are solved rather than trained. Each is collective, takes the graph as undirected, and settles the
// settings that it reads and the user left open.
namespace krein::solve {

struct Solution {
  Matrix<float> vectors;  ///< this rank's rows
  std::vector<double> eigenvalues;

  /// LPP: the affine map from features to vectors. Its last row is the offset.
  Matrix<float> map;

  /// MDS: the stress over the sum of squared distances, before each iteration and after the last. With landmarks the
  /// iterations are theirs, and the last value is between them and all nodes.
  std::vector<double> stress;
};

/// Minimises tr(Z'LZ) subject to Z'DZ = I, with each component's mean at the origin (Belkin and Niyogi 2003).
Solution eigenmaps(const Comm& comm, Settings& settings, const Dataset& dataset);

/// Factorises the matrix that skip-gram factorises implicitly (Qiu et al. 2018, algorithm 4).
Solution netmf(const Comm& comm, Settings& settings, const Dataset& dataset);

/// Eigenmaps in which Z is an affine function of the features (He and Niyogi 2003).
Solution lpp(const Comm& comm, Settings& settings, const Dataset& dataset);

/// Minimises the squared differences between the vectors' distances and the lengths of shortest paths.
Solution mds(const Comm& comm, Settings& settings, const Dataset& dataset);

/// The one that `method` names.
Solution by_method(const Comm& comm, Settings& settings, const Dataset& dataset);

/// K: `usual` if it is left open, but never more than the `available` independent directions, which are those `of`
/// something.
Index settle_dim(Settings& settings, Index usual, Index available, std::string_view of);

}  // namespace krein::solve
