#include "rank/fitting.hpp"

#include <algorithm>
#include <numeric>

#include "core/footprint.hpp"
#include "core/random.hpp"
#include "graph/even_sample.hpp"
#include "rank/lists.hpp"

namespace krein {
namespace {

/// Nodes drawn at random join each list and stand for those that are not proposed, so that any pair gets a sound score.
constexpr Index kRandomNegatives = 8;
constexpr double kPerNegative = 8;

/// Of one query's edges, so that a hub's list stays short.
constexpr Index kMostTrue = 32;

/// One rank's examples, in the order of its queries.
struct Collected {
  SparseRows lists;
  Buffer<float> features;
  Buffer<std::uint8_t> is_true;
  Buffer<float> weights;
};

void collect(const Comm& comm, const PairFeaturizer& featurizer, const RankingTask& task, Index seed, Collected& own) {
  const std::vector<bool> allowed = allowed_nodes(comm, featurizer.embedding().partition, task.candidates);
  const TaskSearch asked(featurizer.embedding(), task, 1);
  const Range range = task.targets;
  const auto extra = [&](Index anchor, SparseRows& list) {
    each_of_sample(task.wanted_by(anchor), kMostTrue, [&](Node node) { list.add(node); });
    Random random(seed, Purpose::kNegatives, asked.anchors.nodes[anchor]);
    for (Index i = 0; i < kRandomNegatives; ++i) {
      const auto node = static_cast<Node>(range.begin + random.below(range.size()));
      if (!holds(asked.search.excluded.row(anchor), node) && (allowed[node] || !task.is_typed())) list.add(node);
    }
  };

  // Of the nodes that are not proposed, true and false ones must count alike, or being far would look promising.
  const auto per_negative = static_cast<float>(std::min(kPerNegative, real(range.size()) / real(kRandomNegatives)));
  const float per_missed_edge = per_negative * static_cast<float>(kRandomNegatives) / static_cast<float>(range.size());
  const auto take = [&](Range some, const SparseRows& lists, Features& features) {
    own.features.insert(own.features.end(), features.dense.data,
                        features.dense.data + (features.dense.rows * features.dim));
    for (Index row = 0; row < some.size(); ++row) {
      own.lists.append_row_of(lists, row);
      for (Index entry = lists.offsets[row]; entry < lists.offsets[row + 1]; ++entry) {
        const bool is_true = holds(task.wanted_by(some.begin + row), lists.columns[entry]);
        own.is_true.push_back(is_true ? 1 : 0);
        own.weights.push_back(lists.values[entry] != 0 ? 1 : (is_true ? per_missed_edge : per_negative));
      }
    }
  };
  propose_lists(comm, featurizer, asked.anchors, asked.search, allowed, take, extra);
}

}  // namespace

Metrics fit_ranker(const Comm& comm, Ranker& ranker, const PairFeaturizer& featurizer, const RankingTask& task,
                   Index seed) {
  Collected own;
  RankingTask unseen = task.without_queries();
  task.each_part([&](const RankingTask& part) {
    collect(comm, featurizer, part, seed, own);
    unseen.append_queries_of(part);
  });
  const Partition queries(comm, own.lists.rows());
  const Partition entries(comm, own.lists.entries());
  const Buffer<float> features = comm.is_alone() ? std::move(own.features) : comm.concatenate(own.features);
  Buffer<Index> ends(own.lists.offsets.begin() + 1, own.lists.offsets.end());
  for (Index& end : ends) end += entries.owned().begin;
  Examples examples{comm.concatenate(ends),
                    {features.data(), entries.total(), featurizer.width()},
                    comm.concatenate(own.is_true),
                    comm.concatenate(own.weights)};
  examples.offsets.insert(examples.offsets.begin(), 0);
  if (std::ranges::count(examples.is_true, 0) == 0) return {};

  const Permutation shuffled(queries.total(), Random(seed, Purpose::kSplit));
  Buffer<Index> order(queries.total());
  for (Index query = 0; query < queries.total(); ++query) order[shuffled(query)] = query;
  const Index held = queries.total() / 4;
  const Buffer<float> scores = ranker.fit(examples, order, held, seed);

  const auto is_held = [&](Index query) { return shuffled(queries.owned().begin + query) >= queries.total() - held; };
  unseen.keep_queries(is_held);
  SparseRows lists;
  for (Index row = 0; row < own.lists.rows(); ++row) {
    if (!is_held(row)) continue;
    for (Index entry = own.lists.offsets[row]; entry < own.lists.offsets[row + 1]; ++entry) {
      if (own.lists.values[entry] != 0) lists.add(own.lists.columns[entry], scores[entries.owned().begin + entry]);
    }
    lists.end_row();
  }
  Metrics metrics = measure_lists(comm, unseen, lists, "ranker_");
  metrics.values.merge(measure_counting(comm, featurizer.paths(), featurizer.embedding().partition, unseen).values);
  return metrics;
}

}  // namespace krein
