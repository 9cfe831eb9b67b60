#include "rank/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graph/fetch.hpp"
#include "rank/lists.hpp"

namespace krein {
namespace {

constexpr Index kEntriesPerAnswer = Index{1} << 15U;

/// Above any score of a ranker.
constexpr float kKnownEdge = 100;

}  // namespace

Ranking::Ranking(const Comm& comm, const Ranker& ranker, const PairFeaturizer& featurizer, const Dataset& dataset)
    : comm_(comm), ranker_(ranker), featurizer_(featurizer) {
  if (dataset.weighted) weights_.emplace(comm, dataset.nodes.partition, dataset.edges, dataset.edges.values);
}

/// The strength of a known edge is stated, and needs no estimate: such edges come first, the heavier before the
/// lighter.
Buffer<float> Ranking::scores_of(const Anchors& anchors, Range some, const SparseRows& lists,
                                 Features& features) const {
  Buffer<float> scores = ranker_.score(features);
  for (Index row = 0; weights_ && !anchors.nodes.empty() && row < some.size(); ++row) {
    const Node anchor = anchors.nodes[some.begin + row];
    const std::span<const Node> known = weights_->row(anchor);
    for (Index entry = lists.offsets[row]; entry < lists.offsets[row + 1]; ++entry) {
      const auto found = std::ranges::lower_bound(known, lists.columns[entry]);
      if (found != known.end() && *found == lists.columns[entry])
        scores[entry] = kKnownEdge + std::log(weights_->values[weights_->offsets[anchor] + (found - known.begin())]);
    }
  }
  return scores;
}

void Ranking::search(const Anchors& anchors, const Search& search, const TopKSink& found) const {
  // All ranks work at once, but answer in their order: all but the first keep their lists until it is their turn.
  SparseRows best;
  Index answered = 0;
  const auto answer = [&](bool is_turn) {
    const Index count = is_turn ? best.rows() : 0;
    found({answered, answered + count}, is_turn ? std::exchange(best, {}) : SparseRows());
    answered += count;
  };
  const std::vector<bool> allowed = allowed_nodes(comm_, featurizer_.embedding().partition, search.candidates);
  const auto add_known = [&](Index anchor, SparseRows& list) {
    if (!weights_ || anchors.nodes.empty()) return;
    // Whatever the vectors say, the heaviest edges are among the best.
    std::vector<std::pair<float, Node>> edges;
    const Range entries = weights_->range(anchors.nodes[anchor]);
    for (Index entry = entries.begin; entry < entries.end; ++entry) {
      const Node node = weights_->columns[entry];
      if (!holds(search.excluded.row(anchor), node) && allowed[node]) edges.emplace_back(weights_->values[entry], node);
    }
    SparseRows heaviest;
    append_best(edges, search.k, heaviest);
    std::ranges::copy(heaviest.columns, std::back_inserter(list.columns));
  };
  std::vector<std::pair<float, Node>> list;
  propose_lists(
      comm_, featurizer_, anchors, search, allowed,
      [&](Range some, const SparseRows& lists, Features& features) {
        const Buffer<float> scores = scores_of(anchors, some, lists, features);
        for (Index row = 0; row < some.size(); ++row) {
          list.clear();
          for (Index entry = lists.offsets[row]; entry < lists.offsets[row + 1]; ++entry)
            list.emplace_back(scores[entry], lists.columns[entry]);
          append_best(list, search.k, best);
        }
        if (comm_.any(comm_.is_root() && best.entries() >= kEntriesPerAnswer)) answer(comm_.is_root());
      },
      add_known);
  for (int rank = 0; rank < comm_.size(); ++rank) answer(rank == comm_.rank());
}

Buffer<float> Ranking::score(std::span<const Arc> pairs, std::span<const Relation> relations) const {
  // The paths from each source are counted once.
  Buffer<Index> order(pairs.size());
  std::iota(order.begin(), order.end(), 0);
  const auto anchor_of = [&](Index i) { return std::pair(pairs[i].source, relations.empty() ? 0 : relations[i]); };
  std::ranges::sort(order, {}, [&](Index i) { return std::pair(anchor_of(i), pairs[i].target); });
  Anchors anchors;
  SparseRows listed;
  Buffer<Index> entries(pairs.size());
  Index before = 0;
  for (const Index i : order) {
    const bool is_new = anchor_of(std::exchange(before, i)) != anchor_of(i) || anchors.nodes.empty();
    if (is_new && !anchors.nodes.empty()) listed.end_row();
    if (is_new) anchors.nodes.push_back(pairs[i].source);
    if (is_new && !relations.empty()) anchors.relations.push_back(relations[i]);
    if (is_new || listed.columns.back() != pairs[i].target) listed.add(pairs[i].target);
    entries[i] = std::ssize(listed.columns) - 1;
  }
  if (!pairs.empty()) listed.end_row();
  const Embedding& embedding = featurizer_.embedding();
  const Matrix<float> vectors = fetch_rows(comm_, embedding.partition, embedding.source, anchors.nodes);
  anchors.vectors = vectors;

  Buffer<float> distinct;
  featurizer_.gather(anchors, {0, listed.rows()}, listed, {},
                     [&](Range some, const SparseRows& lists, Features& features) {
                       std::ranges::copy(scores_of(anchors, some, lists, features), std::back_inserter(distinct));
                     });
  Buffer<float> scores(pairs.size());
  std::ranges::transform(entries, scores.begin(), [&](Index entry) { return distinct[entry]; });
  return scores;
}

Metrics Ranking::measure(const RankingTask& task) const {
  return krein::measure(comm_, featurizer_.embedding(), task, [&](const RankingTask& part) {
    const TaskSearch asked(featurizer_.embedding(), part, kMeasuredDepth);
    SparseRows lists;
    search(asked.anchors, asked.search, [&](Range some, const SparseRows& best) {
      for (Index row = 0; row < some.size(); ++row) lists.append_row_of(best, row);
    });
    return lists;
  });
}

}  // namespace krein
