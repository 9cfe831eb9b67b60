#pragma once

#include <vector>

#include "core/sparse.hpp"
#include "graph/partition.hpp"
#include "io/load.hpp"

namespace krein::io {

/// Some entries of a sparse matrix, in no order.
struct CooBlock {
  Buffer<Node> ends;       ///< row, column, row, column, ...
  Buffer<float> weights;   ///< one for each entry, or none when all are 1
  Buffer<double> times;    ///< one for each entry, or none
  Buffer<Node> relations;  ///< likewise; `Assembly` passes over them

  Index size() const { return std::ssize(ends) / 2; }
};

/// Over all ranks. Collective.
Index count_entries(const Comm& comm, std::span<const CooBlock> blocks);

/// What becomes of entries that meet. Without weights they are one entry. With weights, those listed in one direction
/// add up, and the two directions of a mirrored entry are averaged.
struct MergeRules {
  bool mirror = false;            ///< an entry stands for its transpose too
  bool drop_diagonal = false;     ///< self-loops
  bool are_observations = false;  ///< repeats are averaged too, and a zero is kept
  bool counts_repeats = false;    ///< an entry without a weight has weight 1, so that repeats add up
};

class Waves;

/// Turns the entries that the ranks have read into sorted rows at their owners. All calls are collective.
///
/// Entries move, a block at a time, into buckets of consecutive rows that are small enough to be radix-sorted in
/// cache. Blocks and buckets are freed as they are used up, so the peak is about twice the mirrored result. A large
/// graph is done in up to eight waves, each of some of the rows, which brings that down to 1.4 times.
class Assembly {
 public:
  Assembly(Comm comm, std::vector<CooBlock> blocks, Index rows, Index columns, MergeRules rules,
           Index arcs_in_wave = Index{1} << 25U);

  /// Gives ranks about equal shares of the entries and of the rows.
  Partition balanced() const;

  /// Once. The result has no values if all would be 1.
  SparseRows build(const Partition& partition);

  const EdgeCounts& counts() const { return counts_; }

  /// After `build`, for each entry: the latest of all times, less its last time and its first. Empty without times.
  Buffer<float> ages;
  Buffer<float> first_ages;

 private:
  template <class Arc>
  SparseRows build_from(const Partition& partition);
  template <class Arc>
  std::vector<Buffer<Arc>> fill_buckets(const Waves& waves, int wave);
  template <class Arc>
  void append_rows(std::vector<Buffer<Arc>> buckets, Range rows, SparseRows& result);
  Range buckets_of(Range rows) const { return {rows.begin >> shift_, divide_up(rows.end, Index{1} << shift_)}; }

  Comm comm_;
  std::vector<CooBlock> blocks_;
  Index rows_;
  Index columns_;
  MergeRules rules_;
  int waves_ = 1;
  unsigned shift_ = 0;        ///< a row's bucket is row >> shift
  std::vector<Index> sizes_;  ///< of all buckets
  double latest_ = 0;
  EdgeCounts counts_;
};

/// Hands the memory that the allocator has kept back to the system.
void release_memory();

}  // namespace krein::io
