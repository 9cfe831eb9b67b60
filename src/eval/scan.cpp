#include "eval/scan.hpp"

#include <limits>

#include "comm/route.hpp"
#include "kernel/gemm.hpp"

namespace krein {
namespace {

// Multiples of every product kernel's register tile, so that no element is summed by a remainder loop.
constexpr Index kQueryUnit = 24;
constexpr Index kTileQueries = 192;
constexpr Index kTileKeys = 576;

}  // namespace

template <class Real>
Scan<Real>::Scan(const Comm& comm, const Lift<Real>& lift, const Embedding& embedding, std::span<const Node> candidates)
    : comm_(comm), lift_(lift), embedding_(embedding), candidates_(candidates) {}

template <class Real>
void Scan<Real>::ask(Rows queries) {
  queries_ = Partition(comm_, std::ssize(queries));
  band_rows_ = std::clamp(round_up(queries_.total(), kQueryUnit), kQueryUnit, kTileQueries);
  bands_ = divide_up(queries_.total(), band_rows_);
  lifted_queries_.resize(bands_ * band_rows_, lift_.shape.lifted);
  lifted_queries_.slice({queries_.total(), lifted_queries_.rows}).fill(0);
  lift_.lift(Side::kLeft, queries, lifted_queries_.slice(queries_.owned()));
  std::vector<Index> offsets(queries_.starts().begin(), queries_.starts().end());
  for (Index& offset : offsets) offset *= lifted_queries_.cols;
  comm_.share_slices(lifted_queries_.flat(), offsets);
}

template <class Real>
SparseRows Scan<Real>::localize(const SparseRows& nodes) const {
  Buffer<Arc> pairs;
  for (Index row = 0; row < nodes.rows(); ++row) {
    for (const Node node : nodes.row(row)) pairs.push_back({static_cast<Node>(queries_.owned().begin + row), node});
  }
  const bool all_are_candidates = std::ssize(candidates_) == embedding_.target.rows;
  SparseRows local;
  for (const Arc pair : scatter(comm_, pairs, [&](Arc sent) { return embedding_.partition.owner(sent.target); })) {
    while (local.rows() < pair.source) local.end_row();
    const auto row = static_cast<Node>(pair.target - embedding_.first_node());
    const auto found = all_are_candidates ? candidates_.begin() + row : std::ranges::lower_bound(candidates_, row);
    if (found != candidates_.end() && *found == row) local.add(static_cast<Node>(found - candidates_.begin()));
  }
  while (local.rows() < queries_.total()) local.end_row();
  return local;
}

template <class Real>
template <class PositionOf>
void Scan<Real>::lift_keys(Index count, const PositionOf& position_of, Scratch& scratch) const {
  scratch.rows.resize(count);
  for (Index i = 0; i < count; ++i) scratch.rows[i] = &embedding_.target(candidates_[position_of(i)], 0);
  scratch.keys.resize_aligned(kTileKeys, lift_.shape.lifted);
  lift_.lift(Side::kRight, scratch.rows, scratch.keys);
}

template <class Real>
Range Scan<Real>::query_band(Index band) const {
  return Range{0, queries_.total()} & Range{band * band_rows_, (band + 1) * band_rows_};
}

template <class Real>
void Scan<Real>::multiply(Index band, Scratch& scratch, TileContent wanted) const {
  scratch.products.resize(band_rows_, kTileKeys);
  const Range rows{band * band_rows_, (band + 1) * band_rows_};
  if (wanted != TileContent::kProducts) return query_bounds_.multiply(rows, scratch.key_bounds, scratch.products);
  kernel::gemm(lifted_queries_.slice(rows), kernel::transposed(scratch.keys), scratch.products);
}

template <class Real>
Buffer<Real> Scan<Real>::products(const SparseRows& pairs) {
  Buffer<Real> out(pairs.entries());
  parallel_for(bands_, [&](Index band, int thread) {
    Scratch& scratch = scratch_[thread];
    const Range queries = query_band(band);
    Buffer<Node> wanted(pairs.columns.begin() + pairs.offsets[queries.begin],
                        pairs.columns.begin() + pairs.offsets[queries.end]);
    std::ranges::sort(wanted);
    wanted.erase(std::unique(wanted.begin(), wanted.end()), wanted.end());
    scratch.cursors.assign(pairs.offsets.begin() + queries.begin, pairs.offsets.begin() + queries.end);
    for (Index first = 0; first < std::ssize(wanted); first += kTileKeys) {
      const auto keys = std::span(wanted).subspan(first, std::min(kTileKeys, std::ssize(wanted) - first));
      lift_keys(
          std::ssize(keys), [&](Index i) { return keys[i]; }, scratch);
      multiply(band, scratch);
      for (Index i = 0; i < queries.size(); ++i) {
        for (Index& entry = scratch.cursors[i];
             entry < pairs.offsets[queries.begin + i + 1] && pairs.columns[entry] <= keys.back(); ++entry) {
          out[entry] = scratch.products(i, std::ranges::lower_bound(keys, pairs.columns[entry]) - keys.begin());
        }
      }
    }
  });
  return out;
}

template <class Real>
void Scan<Real>::run(const SparseRows& excluded, const std::function<void(const Tile<Real>&, int)>& consume,
                     TileContent wanted) {
  const auto bound = [&](Bounds<Real>& bounds, Side side, View<const Real> lifted, Index rows) {
    if (wanted != TileContent::kProducts) bounds.assign(side, lifted, rows, wanted == TileContent::kLooseBounds);
  };
  bound(query_bounds_, Side::kLeft, lifted_queries_, lifted_queries_.rows);
  // Bounds are for searches, which prune the more of a query's candidates the more of them one thread has seen.
  const bool splits_queries = wanted != TileContent::kProducts && bands_ >= Index{4} * thread_count();
  parallel_ranges(splits_queries ? bands_ : std::ssize(candidates_), [&](Range piece, int thread) {
    const Range mine = splits_queries ? Range{0, std::ssize(candidates_)} : piece;
    const Range bands = splits_queries ? piece : Range{0, bands_};
    Scratch& scratch = scratch_[thread];
    scratch.cursors.resize(excluded.rows());
    for (Index query = 0; query < excluded.rows(); ++query) {
      const std::span<const Node> row = excluded.row(query);
      scratch.cursors[query] = excluded.offsets[query] + (std::ranges::lower_bound(row, mine.begin) - row.begin());
    }
    for (Index first = mine.begin; first < mine.end; first += kTileKeys) {
      const Range keys = mine & Range{first, first + kTileKeys};
      lift_keys(
          keys.size(), [&](Index i) { return first + i; }, scratch);
      const View<const Real> right = scratch.keys.slice({0, keys.size()});
      bound(scratch.key_bounds, Side::kRight, right, kTileKeys);
      for (Index band = bands.begin; band < bands.end; ++band) {
        multiply(band, scratch, wanted);
        const Range queries = query_band(band);
        for (Index query = queries.begin; query < queries.end; ++query) {
          for (Index& entry = scratch.cursors[query];
               entry < excluded.offsets[query + 1] && excluded.columns[entry] < keys.end; ++entry) {
            scratch.products(query - queries.begin, excluded.columns[entry] - first) =
                -std::numeric_limits<Real>::infinity();
          }
        }
        const View<Real> products = scratch.products.slice({0, queries.size()}).columns({0, keys.size()});
        consume({queries, keys, products, lifted_queries_.slice(queries), right}, thread);
      }
    }
  });
}

template class Scan<float>;
template class Scan<double>;

}  // namespace krein
