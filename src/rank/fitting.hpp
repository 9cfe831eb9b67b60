#pragma once

#include "eval/metrics.hpp"
#include "rank/featurizer.hpp"
#include "rank/ranker.hpp"

namespace krein {

/// The most queries that are worth fitting to, and the bytes that each takes.
inline constexpr Index kMostLists = 16000;
inline constexpr double kBytesPerList = 16000;

/// Fits the ranker to a task's edges, which neither the vectors nor the graph of the featurizer may have. It stays as
/// it is if they have no rivals.
///
/// Returns the figures of the ranker and of counting, under names that begin with `ranker_` and `counting_`. They are
/// of a quarter of the queries, from before the ranker learned from those. Collective.
Metrics fit_ranker(const Comm& comm, Ranker& ranker, const PairFeaturizer& featurizer, const RankingTask& task,
                   Index seed);

}  // namespace krein
