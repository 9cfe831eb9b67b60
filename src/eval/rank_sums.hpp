#pragma once

#include <array>
#include <map>
#include <string>

#include "comm/comm.hpp"
#include "core/sparse.hpp"
#include "graph/triples.hpp"
#include "kernel/select.hpp"

// From the rivals that are ahead of each wanted edge to the metrics of eval/metrics.hpp.
namespace krein {

/// Where some queries' wanted edges stand in lists that come before all other candidates.
struct ListRanks {
  Buffer<kernel::Tally> ahead;  ///< of each listed edge, query by query and the best first
  Buffer<Index> edges;          ///< for each query, how many of those it has
  Buffer<Index> rivals;         ///< and how many others its list has

  /// Adds a query whose list is this `row` of `lists`, if there are any, and gives `unlisted` a row of its other edges.
  void add(std::span<const Node> wanted, const SparseRows* lists, Index row, SparseRows& unlisted);

  /// Collective.
  ListRanks of_all_ranks(const Comm& comm) const {
    return {comm.concatenate(ahead), comm.concatenate(edges), comm.concatenate(rivals)};
  }
};

/// Every rank adds up every query, in order, so the sums do not depend on the ranks' number.
class RankSums {
 public:
  /// A query's unlisted edges have the `tallies` from its offset on, as `kernel::tally` leaves them, among its unlisted
  /// `rivals`. A query without any rival says nothing, and is left out unless it has one of the `relations`.
  void add(const ListRanks& listed, std::span<const Index> offsets, std::span<const kernel::Tally> tallies,
           std::span<const Index> rivals, std::span<const Relation> relations);

  /// `RankingTask::misses`: they come last among so many candidates, and add nothing to the MRR or the hits.
  void add_misses(std::span<const double> misses, double candidates);

  using Means = std::map<std::string, double>;
  Means means() const;
  std::map<std::string, Means> by_relation(const std::vector<std::string>& names) const;

 private:
  struct EdgeSums {
    double edges = 0;
    double ranks = 0;
    double reciprocals = 0;
    std::array<double, 3> hits{};  ///< at 1, 3 and 10

    void add(double rank);
    Means means(bool of_triples) const;
  };

  void add_query(std::span<const kernel::Tally> ahead, Index rivals);

  Means by_node_;
  double nodes_ = 0;
  EdgeSums all_;
  std::map<Index, EdgeSums> of_relation_;  ///< with its inverse
};

}  // namespace krein
