#include "eval/metrics.hpp"

#include <cmath>
#include <numeric>

#include "core/counting_sort.hpp"
#include "core/error.hpp"
#include "core/footprint.hpp"
#include "eval/rank_sums.hpp"
#include "eval/scan.hpp"
#include "kernel/select.hpp"

namespace krein {
namespace {

/// The wanted edges' products, for all queries on every rank, ascending within a query.
template <class Real>
struct PositiveProducts {
  Buffer<Index> offsets;
  Buffer<Real> values;

  PositiveProducts(const Comm& comm, Scan<Real>& scan, const SparseRows& wanted) {
    const Buffer<Real> own = scan.products(wanted);
    Buffer<Node> own_queries;
    for (Node query = 0; query < wanted.rows(); ++query)
      own_queries.insert(own_queries.end(), wanted.degree(query), query);
    const Buffer<Real> all = comm.concatenate(own);
    const Buffer<Node> queries = comm.concatenate(own_queries);
    if (!std::ranges::all_of(all, [](Real product) { return std::isfinite(product); }))
      fail("a score is not finite; lower train.rate or scale the features");
    values.resize(all.size());
    offsets = counting_sort(
        wanted.rows(), std::ssize(all), [&](Index i) { return queries[i]; },
        [&](Index i, Index place) { values[place] = all[i]; });
    parallel_for(wanted.rows(), [&](Index query, int /*thread*/) {
      std::sort(values.begin() + offsets[query], values.begin() + offsets[query + 1]);
    });
  }

  template <class List>
  auto of(Index query, List& list) const {
    return std::span(list).subspan(offsets[query], offsets[query + 1] - offsets[query]);
  }
};

template <class Real>
void rank_round(const Comm& comm, const Embedding& embedding, const RankingTask& task, Range some,
                const SparseRows* first, Scan<Real>& scan, RankSums& sums) {
  const SparseRows own = task.excluded(embedding.first_node(), some);
  ListRanks listed;
  SparseRows wanted;
  SparseRows known;
  for (Index query = some.begin; query < some.end; ++query) {
    listed.add(task.wanted_by(query), first, query, wanted);
    std::ranges::copy(own.row(query - some.begin), std::back_inserter(known.columns));
    std::ranges::copy(task.wanted_by(query), std::back_inserter(known.columns));
    if (first != nullptr) std::ranges::copy(first->row(query), std::back_inserter(known.columns));
    known.end_row_sorted();
  }
  scan.ask(row_pointers(task.vectors(embedding, some)));
  const PositiveProducts<Real> positives(comm, scan, scan.localize(wanted));
  const SparseRows excluded = scan.localize(known);

  PerThread<std::vector<kernel::Tally>> counted;
  counted.for_each([&](auto& tallies) { tallies.resize(positives.values.size()); });
  scan.run(excluded, [&](const Tile<Real>& tile, int thread) {
    for (Index query = tile.queries.begin; query < tile.queries.end; ++query) {
      kernel::tally(tile.products.row(query - tile.queries.begin), positives.of(query, positives.values),
                    positives.of(query, counted[thread]).data());
    }
  });
  std::vector<kernel::Tally> tallies(positives.values.size());
  counted.for_each([&](const auto& share) {
    for (size_t i = 0; i < share.size(); ++i) tallies[i] += share[i];
  });
  comm.all_reduce(std::span(reinterpret_cast<Index*>(tallies.data()), 2 * tallies.size()));

  std::vector<Index> rivals(excluded.rows());
  for (Index query = 0; query < excluded.rows(); ++query)
    rivals[query] = std::ssize(task.candidates) - excluded.degree(query);
  comm.all_reduce(std::span(rivals));
  const std::span<const Relation> asked = some_of(task.relations, some);
  sums.add(listed.of_all_ranks(comm), positives.offsets, tallies, rivals,
           comm.concatenate(Buffer<Relation>(asked.begin(), asked.end())));
}

double mean_squared_error(const Comm& comm, const Embedding& embedding, const RankingTask& task) {
  SparseRows wanted;
  Buffer<Arc> pairs;
  for (const Node row : task.queries) {
    wanted.append_row_of(*task.wanted, row);
    for (const Node target : task.wanted->row(row))
      pairs.push_back({static_cast<Node>(embedding.first_node() + row), target});
  }
  const Buffer<float> scores = score_pairs(comm, embedding, pairs);
  double sum = 0;
  for (Index i = 0; i < wanted.entries(); ++i) sum += std::pow(double{scores[i]} - wanted.value(i), 2);
  sum = comm.sum(sum);
  return sum / static_cast<double>(comm.sum(wanted.entries()));
}

}  // namespace

Metrics measure_lists(const Comm& comm, const RankingTask& task, const SparseRows& lists, const std::string& prefix) {
  ListRanks listed;
  SparseRows unlisted;
  for (Index query = 0; query < lists.rows(); ++query) listed.add(task.wanted_by(query), &lists, query, unlisted);
  Buffer<Index> counts(unlisted.rows());
  for (Index query = 0; query < unlisted.rows(); ++query) counts[query] = unlisted.degree(query);
  Buffer<Index> offsets = comm.concatenate(counts);
  offsets.insert(offsets.begin(), 0);
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());

  const Index candidates =
      comm.sum<Index>(std::ssize(task.candidates)) - (task.targets.begin == 0 && !task.is_typed() ? 1 : 0);
  for (Index query = 0; query < unlisted.rows(); ++query) {
    Index rivals = candidates - std::ssize(task.wanted_by(query)) - listed.rivals[query];
    for (const SparseRows* edges : task.known) rivals -= std::ssize(task.row_in(*edges, query));
    counts[query] = std::max<Index>(0, rivals);
  }

  // What is not listed is as good as never found.
  RankSums sums;
  sums.add(listed.of_all_ranks(comm), offsets, std::vector(offsets.back(), kernel::Tally{kMaxNodes, kMaxNodes}),
           comm.concatenate(counts), comm.concatenate(task.relations));
  Metrics metrics{.queries = std::ssize(offsets) - 1, .sampled = task.sampled};
  for (const auto& [name, value] : sums.means()) {
    if (name == "mrr" || name == (task.is_typed() ? "hits10" : "recall20")) metrics.values[prefix + name] = value;
  }
  return metrics;
}

Metrics measure(const Comm& comm, const Embedding& embedding, const RankingTask& task, const FirstLists& first) {
  Metrics metrics{.queries = comm.sum<Index>(std::ssize(task.queries)), .sampled = task.sampled};
  if (metrics.queries == 0) return metrics;
  RankSums sums;
  task.each_part([&](const RankingTask& part) {
    const SparseRows lists = first ? first(part) : SparseRows();
    const Partition queries(comm, std::ssize(part.queries));
    with_lift(embedding.similarity, [&]<class Real>(const Lift<Real>& lift) {
      Scan<Real> scan(comm, lift, embedding, part.candidates);
      for (Index done = 0; done < queries.total(); done += Scan<Real>::kQueriesPerRound) {
        const Range some = (queries.owned() & Range{done, done + Scan<Real>::kQueriesPerRound}) - queries.owned().begin;
        rank_round(comm, embedding, part, some, first ? &lists : nullptr, scan, sums);
      }
    });
  });
  sums.add_misses(task.misses, real(comm.sum<Index>(std::ssize(task.candidates))));
  metrics.values = sums.means();
  if (task.is_typed() && task.itemizes) metrics.by_relation = sums.by_relation(task.graph->relations.names);
  if (task.measures_error) metrics.values["mse"] = mean_squared_error(comm, embedding, task);
  return metrics;
}

}  // namespace krein
