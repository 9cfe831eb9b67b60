#include "eval/metrics.hpp"

#include <cmath>

#include "core/counting_sort.hpp"
#include "core/error.hpp"
#include "eval/scan.hpp"
#include "kernel/select.hpp"

namespace krein {
namespace {

/// Every rank adds up every query, in order, so the sums do not depend on the ranks' number.
struct Sums {
  double auc = 0;
  double precision = 0;
  double rank = 0;
  double reciprocal = 0;
  double hits = 0;
  double contested_nodes = 0;  ///< with a rival, without which there is no AUC
  double nodes = 0;
  double edges = 0;

  /// One query's tallies, from its lowest wanted score to its highest.
  void add(std::span<const kernel::Tally> tallies, Index rivals) {
    if (tallies.empty()) return;
    const auto count = static_cast<double>(tallies.size());
    double wrong = 0;
    double found = 0;
    kernel::Tally tally;
    for (Index bar = std::ssize(tallies) - 1; bar >= 0; --bar) {
      tally += tallies[bar];
      found += 1;
      const auto ahead = static_cast<double>(tally.at_least);
      wrong += (static_cast<double>(tally.above) + ahead) / 2;
      rank += 1 + ahead;
      reciprocal += 1 / (1 + ahead);
      hits += ahead < 10 ? 1 : 0;
      precision += found / (found + ahead) / count;
    }
    edges += count;
    nodes += 1;
    if (rivals == 0) return;
    auc += 1 - (wrong / (count * static_cast<double>(rivals)));
    contested_nodes += 1;
  }
};

/// The wanted edges' products, for all queries on every rank, ascending within a query.
template <class Real>
struct Bars {
  Buffer<Index> offsets;
  Buffer<Real> values;

  Bars(const Comm& comm, Scan<Real>& scan, const SparseRows& wanted) {
    const Buffer<Real> own = scan.products(wanted);
    Buffer<Node> own_queries;
    for (Node query = 0; query < wanted.rows(); ++query)
      own_queries.insert(own_queries.end(), wanted.degree(query), query);
    const Buffer<Real> all = comm.concatenate(own);
    const Buffer<Node> queries = comm.concatenate(own_queries);
    if (!std::ranges::all_of(all, [](Real bar) { return std::isfinite(bar); }))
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
void rank_round(const Comm& comm, const Embedding& embedding, const Question& question, std::span<const Node> rows,
                Scan<Real>& scan, Sums& sums) {
  SparseRows wanted;
  SparseRows known;
  for (const Node row : rows) {
    wanted.append_row_of(*question.wanted, row);
    known.add(static_cast<Node>(embedding.first_node() + row));
    std::ranges::copy(question.wanted->row(row), std::back_inserter(known.columns));
    for (const SparseRows* edges : question.known)
      std::ranges::copy(edges->row(row), std::back_inserter(known.columns));
    known.end_row_sorted();
  }
  scan.ask(row_pointers(embedding.source, rows));
  const Bars<Real> bars(comm, scan, scan.localize(wanted));
  const SparseRows excluded = scan.localize(known);

  PerThread<std::vector<kernel::Tally>> counted;
  counted.for_each([&](auto& tallies) { tallies.resize(bars.values.size()); });
  scan.run(excluded, [&](const Tile<Real>& tile, int thread) {
    for (Index query = tile.queries.begin; query < tile.queries.end; ++query) {
      kernel::tally(tile.products.row(query - tile.queries.begin), bars.of(query, bars.values),
                    bars.of(query, counted[thread]).data());
    }
  });
  std::vector<kernel::Tally> tallies(bars.values.size());
  counted.for_each([&](const auto& some) {
    for (size_t i = 0; i < some.size(); ++i) tallies[i] += some[i];
  });
  comm.all_reduce(std::span(reinterpret_cast<Index*>(tallies.data()), 2 * tallies.size()));

  std::vector<Index> rivals(excluded.rows());
  for (Index query = 0; query < excluded.rows(); ++query)
    rivals[query] = std::ssize(question.candidates) - excluded.degree(query);
  comm.all_reduce(std::span(rivals));
  for (Index query = 0; query < excluded.rows(); ++query) sums.add(bars.of(query, tallies), rivals[query]);
}

double mean_squared_error(const Comm& comm, const Embedding& embedding, const Question& question) {
  SparseRows wanted;
  Buffer<Arc> pairs;
  for (const Node row : question.queries) {
    wanted.append_row_of(*question.wanted, row);
    for (const Node target : question.wanted->row(row))
      pairs.push_back({static_cast<Node>(embedding.first_node() + row), target});
  }
  const Buffer<float> scores = score_pairs(comm, embedding, pairs);
  double sum = 0;
  for (Index i = 0; i < wanted.entries(); ++i) sum += std::pow(double{scores[i]} - wanted.value(i), 2);
  sum = comm.sum(sum);
  return sum / static_cast<double>(comm.sum(wanted.entries()));
}

}  // namespace

Metrics measure(const Comm& comm, const Embedding& embedding, const Question& question) {
  Metrics metrics{.queries = comm.sum<Index>(std::ssize(question.queries)), .sampled = question.sampled};
  if (metrics.queries == 0) return metrics;
  Sums sums;
  with_lift(embedding.similarity, [&]<class Real>(const Lift<Real>& lift) {
    Scan<Real> scan(comm, lift, embedding, question.candidates);
    const Range mine = Partition(comm, std::ssize(question.queries)).owned();
    for (Index first = 0; first < metrics.queries; first += Scan<Real>::kQueriesPerRound) {
      const Range some = (mine & Range{first, first + Scan<Real>::kQueriesPerRound}) - mine.begin;
      rank_round(comm, embedding, question, std::span(question.queries).subspan(some.begin, some.size()), scan, sums);
    }
  });
  metrics.values = {{"auc", sums.contested_nodes > 0 ? 100 * sums.auc / sums.contested_nodes : 100},
                    {"rank", sums.rank / sums.edges},
                    {"map", sums.precision / sums.nodes},
                    {"mrr", sums.reciprocal / sums.edges},
                    {"hits10", sums.hits / sums.edges}};
  if (question.measures_error) metrics.values["mse"] = mean_squared_error(comm, embedding, question);
  return metrics;
}

}  // namespace krein
