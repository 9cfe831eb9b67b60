#pragma once

#include <string>
#include <vector>

#include "graph/dataset.hpp"

namespace krein {

/// A map of features that is fitted on the training nodes and kept with the model. Sparse features stay sparse.
///
///   none
///   standardize  (x - mean) / deviation for each column; sparse columns are not centred
///   log          sign(x) log(1 + |x|)
///   tfidf        x (1 + log((1 + n) / (1 + rows with x != 0))), then `unit`, as scikit-learn does it
///   unit         each row over its Euclidean length
struct Scaling {
  std::string kind = "none";
  std::vector<float> shift;   ///< subtracted from each column, or empty
  std::vector<float> factor;  ///< then multiplies each column, or empty

  /// Collective. Only rows whose role is `kTrain` count.
  static Scaling fit(const Comm& comm, const std::string& kind, const Features& features, std::span<const Role> roles);

  /// The features must have the width and the storage of those that it was fitted on.
  void apply(Features& features) const;
};

}  // namespace krein
