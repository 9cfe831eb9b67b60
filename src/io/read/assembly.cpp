#include "io/read/assembly.hpp"

#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "comm/route.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"
#include "io/read/merger.hpp"
#include "io/read/radix_sort.hpp"
#include "io/read/waves.hpp"

namespace krein::io {
namespace {

constexpr Index kArcsInBucket = Index{1} << 15U;
constexpr Index kMaxBucketsOfRank = 2048;          ///< in a wave; more would miss the TLB while they are filled
constexpr Index kMaxWaves = 8;                     ///< each passes over the entries that are left
constexpr Index kReleaseBytes = Index{64} << 20U;  ///< how much is freed between calls to `release_memory`

/// Lists the block's arcs whose rows are in this wave, and drops the entries that no later wave needs.
template <class Arc, class WaveOf>
void take_arcs(CooBlock& block, bool mirror, double latest, int wave, const WaveOf& wave_of, Buffer<Arc>& arcs) {
  arcs.resize(block.size() * (mirror ? 2 : 1));
  Arc* out = arcs.data();
  Node* const ends = block.ends.data();
  const bool has_weights = Arc::kWeighted && !block.weights.empty();
  Index kept = 0;
  // Without branches, which would be guessed wrong.
  for (Index i = 0, size = block.size(); i < size; ++i) {
    const Node row = ends[2 * i];
    const Node column = ends[(2 * i) + 1];
    Arc arc{row, 2 * column};
    if constexpr (Arc::kWeighted) arc.weight = has_weights ? block.weights[i] : 1.0F;
    if constexpr (kTimed<Arc>) arc.age = static_cast<float>(latest - block.times[i]);
    int last = wave_of(row);
    *out = arc;
    out += static_cast<int>(last == wave);
    if (mirror && row != column) {
      const int other = wave_of(column);
      arc.row = column;
      arc.tagged = (2 * row) + 1;
      *out = arc;
      out += static_cast<int>(other == wave);
      last = std::max(last, other);
    }
    ends[2 * kept] = row;
    ends[(2 * kept) + 1] = column;
    if (has_weights) block.weights[kept] = block.weights[i];
    if constexpr (kTimed<Arc>) block.times[kept] = block.times[i];
    kept += static_cast<int>(last > wave);
  }
  arcs.resize(out - arcs.data());
  const auto first = [](const auto& list, Index count) {
    std::remove_cvref_t<decltype(list)> some(list.empty() ? 0 : count);
    std::copy_n(list.begin(), some.size(), some.begin());
    return some;
  };
  block = {first(block.ends, 2 * kept), first(block.weights, kept), first(block.times, kept)};
}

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

Index count_entries(const Comm& comm, std::span<const CooBlock> blocks) {
  Index count = 0;
  for (const CooBlock& block : blocks) count += block.size();
  return comm.sum(count);
}

Assembly::Assembly(Comm comm, std::vector<CooBlock> blocks, Index rows, Index columns, MergeRules rules,
                   Index arcs_in_wave)
    : comm_(std::move(comm)), blocks_(std::move(blocks)), rows_(rows), columns_(columns), rules_(rules) {
  counts_.listed = count_entries(comm_, blocks_);
  const Index arcs = counts_.listed * (rules.mirror ? 2 : 1) / comm_.size();
  waves_ = static_cast<int>(std::clamp<Index>(arcs / arcs_in_wave, 1, kMaxWaves));
  const Index wanted = std::clamp<Index>(arcs / kArcsInBucket, 64, kMaxBucketsOfRank * waves_) * comm_.size();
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
std::vector<Buffer<Arc>> Assembly::fill_buckets(const Waves& waves, int wave) {
  const Range mine = buckets_of(waves.rows(comm_.rank(), wave));
  std::vector<Buffer<Arc>> buckets(mine.size());
  for (Index bucket = 0; bucket < mine.size(); ++bucket) buckets[bucket].reserve(sizes_[mine.begin + bucket]);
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
    parallel_for(pieces, [&](Index piece, int) {
      const auto take = [&](const auto& wave_of) {
        take_arcs(blocks_[first + piece], rules_.mirror, latest_, wave, wave_of, arcs[piece]);
      };
      waves_ == 1 ? take([](Node /*row*/) { return 0; }) : take([&](Node row) { return waves.run_of(row).wave; });
    });
    for (Index piece = 0; piece < pieces; ++piece) {
      freed.add(arcs[piece].size() * sizeof(Node));
      if (comm_.is_alone()) continue;
      route.plan(std::ssize(arcs[piece]), [&](Index i) { return waves.run_of(arcs[piece][i].row).rank; });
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
void Assembly::append_rows(std::vector<Buffer<Arc>> buckets, Range rows, SparseRows& result) {
  const Range mine = buckets_of(rows);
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
      mergers[i].merge(buckets[first + i], rows & Range{bucket << shift_, (bucket + 1) << shift_}, rules_);
    });
    for (Index i = 0; i < count; ++i) {
      const SparseRows& merged = mergers[i].rows;
      const Index before = result.entries();
      for (Index row = 1; row <= merged.rows(); ++row) result.offsets.push_back(before + merged.offsets[row]);
      result.columns.resize(result.entries());
      std::copy_n(merged.columns.begin(), merged.entries(), result.columns.begin() + before);
      if constexpr (Arc::kWeighted) {
        result.values.resize(result.entries());
        std::copy_n(merged.values.begin(), merged.entries(), result.values.begin() + before);
      }
      ages.insert(ages.end(), mergers[i].ages.begin(), mergers[i].ages.end());
      first_ages.insert(first_ages.end(), mergers[i].first_ages.begin(), mergers[i].first_ages.end());
      freed.add(std::exchange(buckets[first + i], {}).size() * sizeof(Arc));
    }
  }
  for (Index EdgeCounts::*count : {&EdgeCounts::kept, &EdgeCounts::repeats, &EdgeCounts::both_directions,
                                   &EdgeCounts::self_loops, &EdgeCounts::zeros}) {
    Index own = 0;
    for (const Merger<Arc>& merger : mergers) own += merger.counts.*count;
    counts_.*count += comm_.sum(own);
  }
}

template <class Arc>
SparseRows Assembly::build_from(const Partition& partition) {
  const Range mine = buckets_of(partition.owned());
  const Index arcs = std::reduce(sizes_.begin() + mine.begin, sizes_.begin() + mine.end);
  SparseRows result;
  result.offsets.reserve(partition.owned().size() + 1);
  result.columns.reserve(arcs);
  result.values.reserve(Arc::kWeighted ? arcs : 0);
  const Waves waves(partition, sizes_, shift_, waves_);
  for (int wave = 0; wave < waves_; ++wave)
    append_rows(fill_buckets<Arc>(waves, wave), waves.rows(comm_.rank(), wave), result);
  return result;
}

SparseRows Assembly::build(const Partition& partition) {
  const bool weighted = rules_.counts_repeats ||
                        comm_.any(std::ranges::any_of(blocks_, [](const CooBlock& e) { return !e.weights.empty(); }));

  double earliest = INFINITY;
  latest_ = -earliest;
  for (const CooBlock& block : blocks_) {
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
  SparseRows rows = timed ? build_from<TimedArc>(partition) : build_from<ValuedArc>(partition);
  if (comm_.any(std::ranges::any_of(rows.values, [](float value) { return !std::isfinite(value); }))) {
    fail("the values of a repeated entry add up to more than a float can hold");
  }
  if (!weighted || !comm_.any(std::ranges::any_of(rows.values, [](float value) { return value != 1; })))
    rows.values = Buffer<float>();
  return rows;
}

}  // namespace krein::io
