#pragma once

#include <functional>
#include <memory>

#include "core/parallel.hpp"
#include "rank/vector_features.hpp"

namespace krein {

/// Gathers pair features from a graph and its vectors. Every call is collective.
class PairFeaturizer {
 public:
  /// `width` is the number of features of a pair, which depends on the kind of `paths`.
  PairFeaturizer(Comm comm, VectorFeatures vectors, std::shared_ptr<const Paths> paths, Index width)
      : comm_(std::move(comm)), vectors_(std::move(vectors)), paths_(std::move(paths)), width_(width) {}

  const Embedding& embedding() const { return vectors_.embedding(); }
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
  Comm comm_;
  VectorFeatures vectors_;
  std::shared_ptr<const Paths> paths_;
  Index width_;
};

/// Rules where the graph has relations, and otherwise counts. The dataset stays in use. Collective.
std::unique_ptr<Paths> make_paths(const Comm& comm, const Dataset& dataset, double half_life);

/// Each feature's weight in the sum that a ranker starts from, for a graph with or without relations.
Buffer<float> prior_of_pair_features(bool is_typed);

}  // namespace krein
