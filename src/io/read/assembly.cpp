#include "io/read/assembly.hpp"

#include <malloc.h>

#include <array>
#include <cmath>

#include "comm/route.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"
#include "io/read/radix_sort.hpp"

namespace krein::io {
namespace {

constexpr Index kArcsInBucket = Index{1} << 15U;
constexpr Index kMaxBucketsOfRank = 2048;          ///< more would miss the TLB while they are filled
constexpr Index kReleaseBytes = Index{64} << 20U;  ///< how much is freed between calls to `release_memory`

/// An entry in the row where it will be stored. `tagged` is twice its column, plus 1 if it was listed transposed.
struct PlainArc {
  static constexpr bool kWeighted = false;
  Node row;
  Node tagged;
};
struct WeightedArc {
  static constexpr bool kWeighted = true;
  Node row;
  Node tagged;
  float weight;
};

struct TimedArc {
  static constexpr bool kWeighted = true;
  Node row;
  Node tagged;
  float weight;
  float age;
};

template <class Arc>
constexpr bool kTimed = std::is_same_v<Arc, TimedArc>;

template <class Arc>
void expand(const Entries& block, bool mirror, double latest, Buffer<Arc>& arcs) {
  arcs.resize(block.size() * (mirror ? 2 : 1));
  Arc* out = arcs.data();
  for (Index i = 0; i < block.size(); ++i) {
    const Node row = block.ends[2 * i];
    const Node column = block.ends[(2 * i) + 1];
    Arc arc{row, 2 * column};
    if constexpr (Arc::kWeighted) arc.weight = block.weights.empty() ? 1.0F : block.weights[i];
    if constexpr (kTimed<Arc>) arc.age = static_cast<float>(latest - block.times[i]);
    *out++ = arc;
    arc.row = column;
    arc.tagged = (2 * row) + 1;
    if (mirror && row != column) *out++ = arc;
  }
  arcs.resize(out - arcs.data());
}

/// The weight of the arcs of one entry. They are summed in sorted order, which no number of ranks changes.
template <class Arc>
float merged_weight(std::span<Arc> arcs, bool are_observations) {
  if (arcs.size() == 1) return arcs[0].weight;
  std::ranges::sort(arcs, {}, &Arc::weight);
  std::array<double, 2> sums{};
  std::array<double, 2> counts{};
  for (const Arc& arc : arcs) {
    sums[arc.tagged % 2] += arc.weight;
    counts[arc.tagged % 2] += arc.weight != 0 || are_observations ? 1 : 0;
  }
  const double directions = counts[0] > 0 && counts[1] > 0 ? 2 : 1;
  return static_cast<float>((sums[0] + sums[1]) / (are_observations ? counts[0] + counts[1] : directions));
}

/// One thread's rows, and its counts.
template <class Arc>
struct Merger {
  SparseRows rows;
  Buffer<float> ages;
  Buffer<float> first_ages;
  EdgeCounts counts;

  /// `arcs` are sorted, and lie in `range`.
  void merge(std::span<Arc> arcs, Range range, const MergeRules& rules) {
    rows.offsets.assign(range.size() + 1, 0);
    rows.columns.resize(arcs.size());
    rows.values.resize(Arc::kWeighted ? arcs.size() : 0);
    ages.clear();
    first_ages.clear();
    Index kept = 0;
    for (size_t first = 0, end = 0; first < arcs.size(); first = end) {
      const Node row = arcs[first].row;
      const Node column = arcs[first].tagged / 2;
      for (end = first + 1; end < arcs.size() && arcs[end].tagged / 2 == column && arcs[end].row == row;) ++end;
      const Index once = !rules.mirror || row <= column ? 1 : 0;
      if (end - first > 1) {
        const Index both = arcs[first].tagged != arcs[end - 1].tagged ? 1 : 0;
        counts.both_directions += once * both;
        counts.repeats += once * (static_cast<Index>(end - first) - 1 - both);
      }
      if constexpr (Arc::kWeighted) {
        rows.values[kept] = merged_weight(arcs.subspan(first, end - first), rules.are_observations) + 0.0F;
        if (rows.values[kept] == 0 && !rules.are_observations) {
          counts.zeros += once;
          continue;
        }
      }
      if (row == column && rules.drop_diagonal) {
        ++counts.self_loops;
        continue;
      }
      if constexpr (kTimed<Arc>) {
        const auto [last, earliest] = std::ranges::minmax(arcs.subspan(first, end - first), {}, &Arc::age);
        ages.push_back(last.age);
        first_ages.push_back(earliest.age);
      }
      counts.kept += once;
      rows.columns[kept++] = column;
      ++rows.offsets[row - range.begin + 1];
    }
    std::inclusive_scan(rows.offsets.begin(), rows.offsets.end(), rows.offsets.begin());
  }
};

/// Counts what is freed, and gives it back to the system now and then.
class Freed {
 public:
  void add(size_t bytes) {
    if ((bytes_ += static_cast<Index>(bytes)) < kReleaseBytes) return;
    release_memory();
    bytes_ = 0;
  }

 private:
  Index bytes_ = 0;
};

}  // namespace

void release_memory() { malloc_trim(0); }

Assembly::Assembly(Comm comm, std::vector<Entries> blocks, Index rows, Index columns, MergeRules rules)
    : comm_(std::move(comm)), blocks_(std::move(blocks)), rows_(rows), columns_(columns), rules_(rules) {
  for (const Entries& block : blocks_) counts_.listed += block.size();
  counts_.listed = comm_.sum(counts_.listed);
  const Index arcs = counts_.listed * (rules.mirror ? 2 : 1) / comm_.size();
  const Index wanted = std::clamp<Index>(arcs / kArcsInBucket, 64, kMaxBucketsOfRank) * comm_.size();
  while ((rows >> shift_) > wanted) ++shift_;
  sizes_.resize((rows >> shift_) + 1);
  PerThread<std::vector<Index>> sizes;
  parallel_for(std::ssize(blocks_), [&, shift = shift_](Index block, int thread) {
    sizes[thread].resize(sizes_.size());
    const Buffer<Node>& ends = blocks_[block].ends;
    for (size_t i = 0; i < ends.size(); i += rules.mirror ? 1 : 2) ++sizes[thread][ends[i] >> shift];
  });
  sizes.for_each([&](const std::vector<Index>& some) {
    for (size_t bucket = 0; bucket < some.size(); ++bucket) sizes_[bucket] += some[bucket];
  });
  comm_.all_reduce(std::span(sizes_));
}

Partition Assembly::balanced() const {
  const auto arcs = static_cast<double>(std::reduce(sizes_.begin(), sizes_.end()) + 1);
  std::vector<Index> starts(comm_.size() + 1, rows_);
  double before = 0;  // the share of the work in earlier buckets: half by arcs, half by rows
  int rank = 0;
  for (Index bucket = 0; bucket < std::ssize(sizes_); ++bucket) {
    while (rank < comm_.size() && before * comm_.size() >= rank) starts[rank++] = std::min(bucket << shift_, rows_);
    before += ((static_cast<double>(sizes_[bucket]) / arcs) + (double(Index{1} << shift_) / double(rows_ + 1))) / 2;
  }
  return {std::move(starts), comm_.rank()};
}

template <class Arc>
std::vector<Buffer<Arc>> Assembly::fill_buckets(const Partition& partition, Range mine) {
  std::vector<Buffer<Arc>> buckets(mine.size());
  for (Index bucket = 0; bucket < mine.size(); ++bucket) buckets[bucket].reserve(sizes_[mine.begin + bucket]);
  std::vector<int> first_owner(sizes_.size());
  for (Index bucket = 0; bucket < std::ssize(sizes_); ++bucket) first_owner[bucket] = partition.owner(bucket << shift_);
  const auto owner = [&, starts = partition.starts(), shift = shift_](const Arc& arc) {
    int rank = first_owner[arc.row >> shift];
    while (arc.row >= starts[rank + 1]) ++rank;
    return rank;
  };
  const auto bucket_of = [first = mine.begin, shift = shift_](const Arc& arc) { return (arc.row >> shift) - first; };

  const Index pieces = comm_.max<Index>(thread_count());
  blocks_.resize(round_up(comm_.max(std::ssize(blocks_)), pieces));
  std::vector<Buffer<Arc>> arcs(pieces);
  Matrix<Index> counts(pieces, mine.size());
  std::vector<std::vector<Arc*>> cursors(pieces, std::vector<Arc*>(mine.size()));
  Route route(comm_);
  Buffer<Arc> arrivals;
  Freed freed;
  for (Index first = 0; first < std::ssize(blocks_); first += pieces) {
    parallel_for(pieces,
                 [&](Index piece, int) { expand(blocks_[first + piece], rules_.mirror, latest_, arcs[piece]); });
    for (Index piece = 0; piece < pieces; ++piece) {
      freed.add(std::exchange(blocks_[first + piece], {}).ends.size() * sizeof(Node));
      if (comm_.is_alone()) continue;
      route.plan(std::ssize(arcs[piece]), [&](Index i) { return owner(arcs[piece][i]); });
      route.send([&](Index i) { return arcs[piece][i]; }, arrivals);
      arcs[piece].swap(arrivals);
    }
    counts.fill(0);
    parallel_for(pieces, [&](Index piece, int) {
      const std::span<Index> count = counts.row(piece);
      for (const Arc& arc : arcs[piece]) ++count[bucket_of(arc)];
    });
    for (Index bucket = 0; bucket < mine.size(); ++bucket) {
      for (Index piece = 0; piece < pieces; ++piece) {
        cursors[piece][bucket] = buckets[bucket].data() + buckets[bucket].size();
        buckets[bucket].resize(buckets[bucket].size() + counts(piece, bucket));
      }
    }
    parallel_for(pieces, [&](Index piece, int) {
      const std::span<Arc*> cursor = cursors[piece];
      for (const Arc& arc : arcs[piece]) *cursor[bucket_of(arc)]++ = arc;
    });
  }
  return buckets;
}

template <class Arc>
SparseRows Assembly::build_from(const Partition& partition) {
  const Range owned = partition.owned();
  const Range mine{owned.begin >> shift_, divide_up(owned.end, Index{1} << shift_)};
  std::vector<Buffer<Arc>> buckets = fill_buckets<Arc>(partition, mine);

  size_t arcs = 0;
  for (const Buffer<Arc>& bucket : buckets) arcs += bucket.size();
  SparseRows result;
  result.offsets.reserve(owned.size() + 1);
  result.columns.reserve(arcs);
  result.values.reserve(Arc::kWeighted ? arcs : 0);
  const unsigned column_bits = std::bit_width(static_cast<std::uint64_t>(std::max<Index>(2 * columns_, 2) - 1));
  const auto key = [column_bits](const Arc& arc) { return (std::uint64_t{arc.row} << column_bits) | arc.tagged; };
  // Several buckets for each thread at a time, since their sizes differ.
  std::vector<Merger<Arc>> mergers(std::min<Index>(4 * Index{thread_count()}, mine.size()));
  PerThread<Buffer<Arc>> scratch;
  Freed freed;
  for (Index first = 0; first < mine.size(); first += std::ssize(mergers)) {
    const Index count = std::min(std::ssize(mergers), mine.size() - first);
    parallel_for(count, [&](Index i, int thread) {
      const Index bucket = mine.begin + first + i;
      radix_sort(buckets[first + i], scratch[thread], static_cast<int>(shift_ + column_bits), key);
      mergers[i].merge(buckets[first + i], owned & Range{bucket << shift_, (bucket + 1) << shift_}, rules_);
    });
    for (Index i = 0; i < count; ++i) {
      const SparseRows& rows = mergers[i].rows;
      const Index before = result.entries();
      for (Index row = 1; row <= rows.rows(); ++row) result.offsets.push_back(before + rows.offsets[row]);
      result.columns.resize(result.entries());
      std::copy_n(rows.columns.begin(), rows.entries(), result.columns.begin() + before);
      if constexpr (Arc::kWeighted) {
        result.values.resize(result.entries());
        std::copy_n(rows.values.begin(), rows.entries(), result.values.begin() + before);
      }
      ages.insert(ages.end(), mergers[i].ages.begin(), mergers[i].ages.end());
      first_ages.insert(first_ages.end(), mergers[i].first_ages.begin(), mergers[i].first_ages.end());
      freed.add(std::exchange(buckets[first + i], {}).size() * sizeof(Arc));
    }
  }
  for (Index EdgeCounts::*count : {&EdgeCounts::kept, &EdgeCounts::repeats, &EdgeCounts::both_directions,
                                   &EdgeCounts::self_loops, &EdgeCounts::zeros}) {
    for (const Merger<Arc>& merger : mergers) counts_.*count += merger.counts.*count;
    counts_.*count = comm_.sum(counts_.*count);
  }
  return result;
}

SparseRows Assembly::build(const Partition& partition) {
  const bool weighted = rules_.counts_repeats ||
                        comm_.any(std::ranges::any_of(blocks_, [](const Entries& e) { return !e.weights.empty(); }));

  double earliest = INFINITY;
  latest_ = -earliest;
  for (const Entries& block : blocks_) {
    for (const double time : block.times) {
      earliest = std::min(earliest, time);
      latest_ = std::max(latest_, time);
    }
  }
  latest_ = comm_.max(latest_);
  const bool timed = std::isfinite(latest_);
  if (!weighted && !timed) return build_from<PlainArc>(partition);
  if (timed && !std::isfinite(static_cast<float>(latest_ - comm_.min(earliest))))
    fail("the times span more than a float can hold");
  SparseRows rows = timed ? build_from<TimedArc>(partition) : build_from<WeightedArc>(partition);
  if (comm_.any(std::ranges::any_of(rows.values, [](float value) { return !std::isfinite(value); }))) {
    fail("the values of a repeated entry add up to more than a float can hold");
  }
  if (!weighted || !comm_.any(std::ranges::any_of(rows.values, [](float value) { return value != 1; })))
    rows.values = Buffer<float>();
  return rows;
}

}  // namespace krein::io
