#include "rank/featurizer.hpp"

#include <algorithm>

#include "rank/path_features.hpp"
#include "rank/rule_features.hpp"

namespace krein {
namespace {

/// A round's pair features should stay in the cache, and the vectors that it fetches within some tens of megabytes.
constexpr Index kPairsPerRound = Index{1} << 15U;

/// Makes some anchors' lists, and the features that paths give their entries. It keeps its scratch memory.
class ListMaker {
 public:
  ListMaker(const Paths& paths, const Anchors& anchors, Index width)
      : features{width}, paths_(paths), anchors_(anchors) {}

  SparseRows lists;
  Features features;

  /// `listed` has the anchors' rows from `first_row` on.
  void run(Range some, const SparseRows& listed, Index first_row, const Proposals& proposals) {
    workers_.for_each([](Worker& worker) {
      worker.lists.clear();
      worker.features.clear();
    });
    parallel_for(some.size(), [&](Index i, int thread) {
      follow_paths(some.begin + i, listed, first_row + i, proposals, workers_[thread]);
    });
    join_lists();
  }

 private:
  struct Worker {
    std::unique_ptr<PathFollower> follower;
    std::vector<std::pair<float, Node>> proposed;
    SparseRows lists;
    Buffer<float> features;
  };

  void follow_paths(Index anchor, const SparseRows& listed, Index row, const Proposals& proposals,
                    Worker& worker) const {
    if (!worker.follower) worker.follower = paths_.follower();
    worker.follower->follow(anchors_, anchor);
    worker.follower->propose(proposals, anchor, worker.proposed);
    auto& merged = worker.proposed;
    for (auto& [mark, node] : merged) mark = 1;
    for (const Node hub : paths_.hubs()) {
      if (proposals.admit(anchor, hub)) merged.emplace_back(1, hub);
    }
    for (Index entry = listed.offsets[row]; entry < listed.offsets[row + 1]; ++entry)
      merged.emplace_back(listed.value(entry), listed.columns[entry]);
    std::ranges::sort(merged, {},
                      [](auto one) { return (std::uint64_t{one.second} << 1U) + (one.first == 0 ? 1 : 0); });
    for (size_t i = 0; i < merged.size(); ++i) {
      if (i == 0 || merged[i].second != merged[i - 1].second) worker.lists.add(merged[i].second, merged[i].first);
    }
    worker.lists.end_row();

    const Range entries = worker.lists.range(worker.lists.rows() - 1);
    worker.features.resize(entries.end * features.dim);
    worker.follower->fill(worker.lists.row(worker.lists.rows() - 1),
                          {worker.features.data() + (entries.begin * features.dim), entries.size(), features.dim});
  }

  /// The threads' shares follow one another.
  void join_lists() {
    lists.clear();
    workers_.for_each([&](const Worker& worker) {
      const Index first = lists.entries();
      for (Index row = 0; row < worker.lists.rows(); ++row) lists.append_row_of(worker.lists, row);
      features.dense.resize(lists.entries(), features.dim);
      copy_row(std::span(worker.features), features.dense.data + (first * features.dim));
    });
  }

  const Paths& paths_;
  const Anchors& anchors_;
  PerThread<Worker> workers_;
};

}  // namespace

std::unique_ptr<Paths> make_paths(const Comm& comm, const Dataset& dataset, double half_life) {
  return dataset.relations.any() ? make_rule_paths(comm, dataset) : make_plain_paths(comm, dataset, half_life);
}

Buffer<float> prior_of_pair_features(bool is_typed) {
  return is_typed ? prior_of_rule_features() : prior_of_path_features();
}

void PairFeaturizer::gather(const Anchors& anchors, Range some, const SparseRows& listed, const Proposals& proposals,
                            const Take& take) const {
  paths_->prepare(some_of(anchors.relations, some));
  ListMaker round(*paths_, anchors, width_);
  const VectorFeatures::Fill fill = vectors_.filler(*paths_, anchors);
  for (Index first = 0; comm_.any(first < some.size());) {
    Index end = first;
    for (Index pairs = 0; end < some.size() && pairs < kPairsPerRound; ++end)
      pairs += VectorFeatures::kCompared + listed.degree(end) + proposals.count;
    const Range these{some.begin + first, some.begin + end};
    round.run(these, listed, std::exchange(first, end), proposals);
    fill(these, round.lists, round.features.dense);
    take(these, round.lists, round.features);
  }
}

}  // namespace krein
