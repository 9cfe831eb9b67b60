#pragma once

#include "eval/metrics.hpp"
#include "eval/top_k.hpp"
#include "graph/replica.hpp"
#include "rank/featurizer.hpp"
#include "rank/ranker.hpp"

namespace krein {

/// Answers questions with a fitted ranker. A pair's score does not depend on which others are asked about. Every call
/// is collective.
class Ranking {
 public:
  /// All three stay in use.
  Ranking(const Comm& comm, const Ranker& ranker, const PairFeaturizer& featurizer, const Dataset& dataset);

  /// As `top_k`, but among the best by vectors and by paths, and with the ranker's scores. The search's queries are the
  /// anchors' vectors, moved by their relations.
  void search(const Anchors& anchors, const Search& search, const TopKSink& found) const;

  /// With a relation for each pair, if the graph has any.
  Buffer<float> score(std::span<const Arc> pairs, std::span<const Relation> relations = {}) const;

  /// As `measure`, for the order in which the lists that `search` gives come first, and the rest follow by their
  /// vectors.
  Metrics measure(const RankingTask& task) const;

 private:
  /// The scores of some anchors' lists.
  Buffer<float> scores_of(const Anchors& anchors, Range some, const SparseRows& lists, Features& features) const;

  Comm comm_;
  const Ranker& ranker_;
  const PairFeaturizer& featurizer_;
  std::optional<Replica> weights_;  ///< of a weighted graph's edges
};

}  // namespace krein
