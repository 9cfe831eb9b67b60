#pragma once

#include <functional>

#include "eval/embedding.hpp"
#include "graph/scaling.hpp"
#include "rank/pair_features.hpp"

namespace krein {

/// The pair features that come from the nodes' vectors and from their own features: those before `kOwnDegree`, and
/// `kReverseScore`.
class VectorFeatures {
 public:
  /// The neighbours of an anchor that its candidates are compared with.
  static constexpr Index kCompared = 32;

  /// `tower_starts` has the first column of each tower. The dataset's features are scaled. What the embedding refers to
  /// stays in use. Collective.
  VectorFeatures(const Comm& comm, const Dataset& dataset, const Embedding& embedding, std::vector<Index> tower_starts);

  const Embedding& embedding() const { return embedding_; }

  /// Takes the lists of some anchors, and writes into a row for each of their entries. Collective.
  using Fill = std::function<void(Range some, const SparseRows& lists, View<float> features)>;

  /// It keeps its scratch memory from call to call. Both arguments stay in use.
  Fill filler(const Paths& paths, const Anchors& anchors) const;

 private:
  class Round;

  Comm comm_;
  Embedding embedding_;
  std::vector<Index> tower_starts_;
  Scaling to_unit_;
  Features unit_features_;
};

}  // namespace krein
