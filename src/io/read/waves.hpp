#pragma once

#include <span>
#include <vector>

#include "graph/partition.hpp"

namespace krein::io {

/// Cuts each rank's rows into runs of about equally many arcs, which are assembled one after another.
class Waves {
 public:
  /// Bucket b has the rows from b << shift on, and `sizes[b]` arcs. A rank's waves end where buckets do.
  Waves(const Partition& partition, std::span<const Index> sizes, unsigned shift, int count);

  Range rows(int rank, int wave) const { return {cuts_[(rank * count_) + wave], cuts_[(rank * count_) + wave + 1]}; }

  struct Destination {
    int rank;
    int wave;
  };
  Destination run_of(Node row) const {
    int run = first_run_[row >> shift_];
    while (row >= cuts_[run + 1]) ++run;
    return runs_[run];
  }

 private:
  unsigned shift_;
  int count_;
  std::vector<Destination> runs_;  ///< in the order of their rows
  std::vector<Index> cuts_;        ///< the first row of each, and then the total
  std::vector<int> first_run_;     ///< for each bucket
};

}  // namespace krein::io
