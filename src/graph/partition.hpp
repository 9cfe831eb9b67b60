#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "comm/comm.hpp"

namespace krein {

/// Which rank owns which rows: each owns one run of consecutive ones, possibly empty.
class Partition {
 public:
  Partition() = default;

  /// Collective: this rank owns the next `owned_rows`.
  Partition(const Comm& comm, Index owned_rows) : starts_(comm.offsets(owned_rows)), rank_(comm.rank()) {}

  /// `starts` has each rank's first row and then the total.
  Partition(std::vector<Index> starts, int rank) : starts_(std::move(starts)), rank_(rank) {}

  static Partition even(const Comm& comm, Index rows) {
    std::vector<Index> starts(comm.size() + 1, rows);
    for (int rank = 0; rank < comm.size(); ++rank) starts[rank] = Range{0, rows}.piece(rank, comm.size()).begin;
    return {std::move(starts), comm.rank()};
  }

  Index total() const { return starts_.back(); }
  Range of(int rank) const { return {starts_[rank], starts_[rank + 1]}; }
  Range owned() const { return of(rank_); }
  std::span<const Index> starts() const { return starts_; }

  int owner(Index row) const { return static_cast<int>(std::ranges::upper_bound(starts_, row) - starts_.begin()) - 1; }

  bool operator==(const Partition&) const = default;

 private:
  std::vector<Index> starts_ = {0, 0};
  int rank_ = 0;
};

}  // namespace krein
