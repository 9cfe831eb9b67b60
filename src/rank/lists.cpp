#include "rank/lists.hpp"

#include <algorithm>

namespace krein {
namespace {

/// The vectors' proposals are found for this many of a rank's anchors at once.
constexpr Index kAnchorsPerSearch = Index{1} << 15U;

/// Without their vectors.
Anchors anchors_of(const RankingTask& task, Index first_node) {
  Anchors anchors{.relations = task.relations};
  for (const Node row : task.queries) anchors.nodes.push_back(static_cast<Node>(first_node + row));
  return anchors;
}

SparseRows rows_of(const SparseRows& all, Range some) {
  SparseRows rows;
  for (Index row = some.begin; row < some.end; ++row) rows.append_row_of(all, row);
  return rows;
}

}  // namespace

std::vector<bool> allowed_nodes(const Comm& comm, const Partition& partition, std::span<const Node> rows) {
  const Range owned = partition.owned();
  const bool is_run = rows.empty() || rows.back() - rows.front() + 1 == rows.size();
  std::vector<bool> allowed(partition.total());
  if (!comm.any(!is_run)) {
    const Index first = owned.begin + (rows.empty() ? 0 : rows.front());
    for (const Range run : comm.all_gather(Range{first, first + std::ssize(rows)}))
      std::fill_n(allowed.begin() + run.begin, run.size(), true);
    return allowed;
  }
  std::vector<Index> words(divide_up(partition.total(), 64));
  const auto bit_of = [](Index node) { return static_cast<Index>(std::uint64_t{1} << (node % 64)); };
  for (const Node row : rows) words[(owned.begin + row) / 64] |= bit_of(owned.begin + row);
  comm.all_reduce(std::span(words), Reduce::kBitOr);
  for (Index node = 0; node < partition.total(); ++node) allowed[node] = (words[node / 64] & bit_of(node)) != 0;
  return allowed;
}

void propose_lists(const Comm& comm, const PairFeaturizer& featurizer, const Anchors& anchors, const Search& search,
                   const std::vector<bool>& allowed, const PairFeaturizer::Take& take,
                   const std::function<void(Index, SparseRows&)>& extra) {
  Search part{.candidates = search.candidates, .k = std::max(search.k, kByVectors)};
  const Index at_once = std::max<Index>(1, kAnchorsPerSearch * kByVectors / part.k);
  for (Index first = 0; comm.any(first < search.queries.rows); first += at_once) {
    const Range some = Range{0, search.queries.rows} & Range{first, first + at_once};
    part.queries = search.queries.slice(some);
    part.excluded = rows_of(search.excluded, some);
    SparseRows listed;
    top_k(comm, featurizer.embedding(), part, [&](Range queries, const SparseRows& best) {
      for (Index row = 0; row < queries.size(); ++row) {
        for (const Node node : best.row(row)) listed.add(node, 1);
        if (extra) extra(some.begin + queries.begin + row, listed);
        listed.values.resize(listed.columns.size(), 0);
        listed.end_row();
      }
    });
    featurizer.gather(anchors, some, listed, {kByPaths, &allowed, &search.excluded}, take);
  }
}

TaskSearch::TaskSearch(const Embedding& embedding, const RankingTask& task, Index k)
    : vectors(query_vectors(embedding, row_pointers(embedding.source, task.queries), {})),
      anchors(anchors_of(task, embedding.first_node())) {
  if (task.is_typed()) asking = task.vectors(embedding, task.all());
  anchors.vectors = vectors;
  search = {task.is_typed() ? asking : vectors, task.excluded(embedding.first_node(), task.all()), task.candidates, k};
}

void append_best(std::vector<std::pair<float, Node>>& list, Index k, SparseRows& best) {
  const auto end = list.begin() + std::min(k, std::ssize(list));
  std::ranges::partial_sort(
      list, end, [](auto a, auto b) { return a.first != b.first ? a.first > b.first : a.second < b.second; });
  for (auto at = list.begin(); at != end; ++at) best.add(at->second, at->first);
  best.end_row();
}

Metrics measure_counting(const Comm& comm, const Paths& paths, const Partition& partition, const RankingTask& task) {
  SparseRows lists;
  RankingTask in_order = task.without_queries();
  task.each_part([&](const RankingTask& part) {
    const std::vector<bool> allowed = allowed_nodes(comm, partition, part.candidates);
    const SparseRows excluded = part.excluded(partition.owned().begin, part.all());
    const Anchors anchors = anchors_of(part, partition.owned().begin);
    paths.prepare(anchors.relations);
    PerThread<SparseRows> shares;
    parallel_ranges(excluded.rows(), [&](Range some, int thread) {
      const std::unique_ptr<PathFollower> follower = paths.follower();
      std::vector<std::pair<float, Node>> list;
      for (Index i = some.begin; i < some.end; ++i) {
        follower->follow(anchors, i);
        follower->propose({kMeasuredDepth, &allowed, &excluded}, i, list);
        append_best(list, kMeasuredDepth, shares[thread]);
      }
    });
    shares.for_each([&](const SparseRows& share) {
      for (Index row = 0; row < share.rows(); ++row) lists.append_row_of(share, row);
    });
    in_order.append_queries_of(part);
  });
  return measure_lists(comm, in_order, lists, "counting_");
}

}  // namespace krein
