#pragma once

#include "eval/metrics.hpp"
#include "eval/top_k.hpp"
#include "rank/featurizer.hpp"

// The short lists of candidates that a ranker orders.
namespace krein {

/// The nodes that the vectors propose at least, and those that short paths add.
inline constexpr Index kByVectors = 32;
inline constexpr Index kByPaths = 64;

/// How far down a list is measured by its own scores.
inline constexpr Index kMeasuredDepth = 200;

/// For every node, whether some rank has it among its rows of candidates. Collective.
std::vector<bool> allowed_nodes(const Comm& comm, const Partition& partition, std::span<const Node> rows);

/// Proposes a search's lists by vectors and by paths, and calls `take` with their pair features, for some of this
/// rank's anchors at a time. `extra` may add nodes to an anchor's list, which have a value of 0 there unless they are
/// proposed too. Collective.
void propose_lists(const Comm& comm, const PairFeaturizer& featurizer, const Anchors& anchors, const Search& search,
                   const std::vector<bool>& allowed, const PairFeaturizer::Take& take,
                   const std::function<void(Index anchor, SparseRows& list)>& extra = {});

/// A task as a search among its candidates, for `k` of them. Not collective.
struct TaskSearch {
  TaskSearch(const Embedding& embedding, const RankingTask& task, Index k);

  Matrix<float> vectors;
  Matrix<float> asking;  ///< the same, moved by their relations
  Anchors anchors;
  Search search;
};

/// Appends a row of the `k` best of a list, ties going to the lower node.
void append_best(std::vector<std::pair<float, Node>>& list, Index k, SparseRows& best);

/// What ranking by the paths alone gives, under names that begin with `counting_`. Collective.
Metrics measure_counting(const Comm& comm, const Paths& paths, const Partition& partition, const RankingTask& task);

}  // namespace krein
