#pragma once

#include <functional>

#include <memory>
#include "core/parallel.hpp"
#include "eval/embedding.hpp"
#include "graph/scaling.hpp"
#include "rank/pair_features.hpp"

namespace krein {

/// Gathers pair features from a graph and its vectors. Every call is collective.
class PairFeaturizer {
 public:
  /// `tower_starts` has the first column of each tower. The dataset, with scaled features if any, and what the
  /// embedding refers to stay in use.
  PairFeaturizer(const Comm& comm, const Dataset& dataset, const Embedding& embedding, std::vector<Index> tower_starts,
                 double half_life);

  const Embedding& embedding() const { return embedding_; }
  const Paths& paths() const { return *paths_; }
  Index width() const { return width_; }

  /// Takes the lists of some anchors, each ascending and distinct, and a row of pair features for each of their
  /// entries. An entry's value is 0 if it was listed with that value and not proposed besides, and otherwise 1.
  using Take = std::function<void(Range anchors, const SparseRows& lists, Features& features)>;

  /// For the pairs of these anchors and the nodes in their rows of `listed`, which begin with the first of them, and
  /// those that paths propose. Calls `take` for a few hundred anchors at a time.
  void gather(const Anchors& anchors, Range some, const SparseRows& listed, const Proposals& proposals,
              const Take& take) const;

 private:
  class Round;

  Comm comm_;

  Embedding embedding_;
  std::vector<Index> tower_starts_;
  std::unique_ptr<Paths> paths_;
  Index width_;
  Scaling to_unit_;
  Features unit_features_;
};

/// Each feature's weight in the sum that a ranker starts from, for a graph with or without relations.
Buffer<float> prior_of_pair_features(bool is_typed);

}  // namespace krein
