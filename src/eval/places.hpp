#pragma once

#include <map>
#include <string>

#include "comm/comm.hpp"
#include "core/sparse.hpp"
#include "kernel/select.hpp"

// From the rivals that are ahead of each wanted edge to the metrics of eval/metrics.hpp.
namespace krein {

/// Where some queries' wanted edges stand in lists that come before all other candidates.
struct Places {
  Buffer<kernel::Tally> ahead;  ///< of each listed edge, query by query and the best first
  Buffer<Index> edges;          ///< for each query, how many of those it has
  Buffer<Index> rivals;         ///< and how many others its list has

  /// Adds a query whose list is this `row` of `lists`, if there are any, and gives `unlisted` a row of its other edges.
  void add(std::span<const Node> wanted, const SparseRows* lists, Index row, SparseRows& unlisted);

  /// Collective.
  Places of_all_ranks(const Comm& comm) const {
    return {comm.concatenate(ahead), comm.concatenate(edges), comm.concatenate(rivals)};
  }
};

/// Every rank adds up every query, in order, so the sums do not depend on the ranks' number.
class RankSums {
 public:
  /// A query's unlisted edges have the `tallies` from its offset on, as `kernel::tally` leaves them, among its unlisted
  /// `rivals`. A query without any rival says nothing, and is left out.
  void add(const Places& listed, std::span<const Index> offsets, std::span<const kernel::Tally> tallies,
           std::span<const Index> rivals);

  std::map<std::string, double> means() const;

 private:
  void add_query(std::span<const kernel::Tally> ahead, Index rivals);

  std::map<std::string, double> by_node_;
  std::map<std::string, double> by_edge_;
  double nodes_ = 0;
  double edges_ = 0;
};

}  // namespace krein
