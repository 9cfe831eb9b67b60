#include "graph/reshape.hpp"

namespace krein {

Index count_nonzeros(const Features& features) {
  if (features.is_sparse) return features.sparse.entries();
  return std::ranges::count_if(features.dense.flat(), [](float value) { return value != 0; });
}

Index reshape(Features& features, Index dim, bool sparse) {
  if (features.is_sparse == sparse && (sparse ? dim >= features.dim : dim == features.dim)) {
    features.dim = dim;
    return 0;
  }
  const Index before = count_nonzeros(features);
  features = rearranged(features, dim, sparse, [dim](Index column) { return column < dim ? column : -1; });
  return before - count_nonzeros(features);
}

}  // namespace krein
