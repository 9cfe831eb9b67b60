#pragma once

#include <functional>

#include "core/parallel.hpp"
#include "eval/bounds.hpp"
#include "eval/embedding.hpp"

namespace krein {

/// Some queries' products with some candidates. The link is increasing, so products order pairs as scores do.
template <class Real>
struct Tile {
  Range queries;
  Range candidates;  ///< positions in the rank's list
  View<Real> products;
  View<const Real> left;   ///< the queries' lifts
  View<const Real> right;  ///< the candidates'
};

/// What tiles hold: the products, or upper bounds on them (see `Bounds`), of which the loose ones come from bf16.
enum class TileContent : std::uint8_t { kProducts, kCloseBounds, kLooseBounds };

/// Scores queries against all candidates without ever holding more than a tile. The candidates stay with their owners;
/// the queries go to every rank, a round at a time. AUC, ranks and top-k are consumers of its tiles.
///
/// All tiles have one shape, so equal vectors get equal products wherever they lie, and ties are exact.
template <class Real>
class Scan {
 public:
  /// The queries of a round, over all ranks, should be about this many: enough to repay lifting the candidates again.
  static constexpr Index kQueriesPerRound = 3840;

  /// `candidates` are rows of `embedding.target`, ascending.
  Scan(const Comm& comm, const Lift<Real>& lift, const Embedding& embedding, std::span<const Node> candidates);

  /// Begins a round with each rank's query vectors, numbered in rank order. Collective.
  void ask(Rows queries);
  const Partition& queries() const { return queries_; }

  /// From lists of nodes, ascending, for this rank's queries, to lists for all queries of those nodes that are
  /// candidates here, by position. Collective.
  SparseRows localize(const SparseRows& nodes) const;

  /// The product for each entry of localized lists, to the bit as the tiles will have it.
  Buffer<Real> products(const SparseRows& pairs);

  /// Calls `consume(tile, thread)` for every tile, on all threads; each meets a query's candidates in order. The
  /// localized pairs `excluded` have a product of minus infinity.
  void run(const SparseRows& excluded, const std::function<void(const Tile<Real>&, int)>& consume,
           TileContent wanted = TileContent::kProducts);

 private:
  struct Scratch {
    Buffer<const float*> rows;
    Matrix<Real> keys;
    Bounds<Real> key_bounds;
    Matrix<Real> products;
    Buffer<Index> cursors;
  };

  template <class PositionOf>
  void lift_keys(Index count, const PositionOf& position_of, Scratch& scratch) const;
  Range query_band(Index band) const;
  void multiply(Index band, Scratch& scratch, TileContent wanted = TileContent::kProducts) const;

  Comm comm_;
  const Lift<Real>& lift_;
  Embedding embedding_;
  std::span<const Node> candidates_;
  Partition queries_;
  Index band_rows_ = 0;
  Index bands_ = 0;
  Matrix<Real> lifted_queries_;
  Bounds<Real> query_bounds_;
  PerThread<Scratch> scratch_;
};

}  // namespace krein
