#pragma once

#include <functional>

#include "graph/arcs.hpp"
#include "model/similarity.hpp"

namespace krein {

class Sketch;

/// The encoder's outputs for this rank's nodes, with what it takes to score them.
struct Embedding {
  const Similarity& similarity;
  const Partition& partition;
  View<const float> source;
  View<const float> target;  ///< the same rows, unless the model has context vectors

  Sketch* sketch = nullptr;  ///< of the targets, if they will not change and may be searched often
  /// Moves a source vector by a relation, where there are any.
  std::function<void(Relation, const float* y, float* moved)> relate{};

  Index first_node() const { return partition.owned().begin; }
};

/// Splits rows of one or two vectors. Where the second is to be ignored, the first serves twice.
inline Embedding embedding_of(const Similarity& similarity, const Partition& partition, View<const float> rows,
                              bool ignores_context = false) {
  const Index width = similarity.shape.width;
  const Index target = ignores_context ? 0 : rows.cols - width;
  return {similarity, partition, rows.columns({0, width}), rows.columns({target, target + width})};
}

/// Pointers to some rows, or to all, as `Lift` takes them.
Buffer<const float*> row_pointers(View<const float> matrix, std::span<const Node> rows);
Buffer<const float*> row_pointers(View<const float> matrix);

/// What some source vectors ask with: a copy of each, moved by its relation unless there are none.
Matrix<float> query_vectors(const Embedding& embedding, Rows sources, std::span<const Relation> relations);

/// The model's score for each of this rank's pairs, under its relation if there are any. Collective.
Buffer<float> score_pairs(const Comm& comm, const Embedding& embedding, std::span<const Arc> pairs,
                          std::span<const Relation> relations = {});

/// Some of the `relations`, unless there are none.
inline std::span<const Relation> some_of(std::span<const Relation> relations, Range some) {
  return relations.empty() ? relations : relations.subspan(some.begin, some.size());
}

}  // namespace krein
