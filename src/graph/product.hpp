#pragma once

#include <vector>

#include "graph/fetch.hpp"
#include "kernel/sparse.hpp"

namespace krein {

/// The product of a square sparse matrix and a dense one, both split over the ranks by rows. All calls are collective.
///
/// A rank's part of the dense factor has `height()` rows: its own, and below them room for its halo, which is the rows
/// of other ranks that its entries name. Each of those travels once per product.
class SparseProduct {
 public:
  SparseProduct(const Comm& comm, const Partition& partition, SparseRows matrix);

  Index rows() const { return matrix_.rows(); }
  Index height() const { return rows() + halo_.size(); }

  /// This rank's rows, whose columns are now rows of its part of the dense factor.
  const SparseRows& matrix() const { return matrix_; }

  template <class T>
  void fetch_halo(View<T> factor) {
    assert(factor.rows == height());
    halo_.rows<T>(factor, factor.slice({rows(), height()}));
  }

  /// The rows of a sparse factor, followed by its halo.
  SparseRows with_halo(SparseRows factor);

  /// Writes the product to `out`, and calls `finish(rows, thread)` with each tile of it while that is in the cache. For
  /// float and double.
  template <class T, class Finish>
  void multiply(View<T> factor, View<T> out, const Finish& finish) {
    each_tile(factor, [&](Range tile, kernel::SparseView<T> sparse, int thread) {
      kernel::sparse_product(sparse, factor, out.slice(tile));
      finish(tile, thread);
    });
  }
  /// The same without keeping the product: calls `finish(rows, sums)`.
  template <class Finish>
  void multiply(View<float> factor, const Finish& finish) {
    each_tile(factor, [&](Range tile, kernel::SparseView<float> sparse, int thread) {
      tiles_[thread].resize(tile.size(), factor.cols);
      kernel::sparse_product(sparse, factor, tiles_[thread]);
      finish(tile, tiles_[thread].view());
    });
  }

 private:
  template <class T, class Visit>
  void each_tile(View<T> factor, const Visit& visit) {
    constexpr Index kTileNumbers = 16384;
    const Index height = std::max<Index>(128, kTileNumbers / (factor.cols + 1));
    fetch_halo(factor);
    const kernel::SparseView<T> sparse = view<T>();
    parallel_for(std::ssize(shares_) - 1, [&](Index share, int thread) {
      for (Index first = shares_[share]; first < shares_[share + 1]; first += height) {
        const Range tile{first, std::min(first + height, shares_[share + 1])};
        visit(tile, sparse.slice(tile), thread);
      }
    });
  }

  template <class T>
  kernel::SparseView<T> view() {
    if constexpr (std::is_same_v<T, float>) {
      return kernel::view_of(matrix_);
    } else {
      if (wide_values_.empty()) wide_values_.assign(matrix_.values.begin(), matrix_.values.end());
      return {matrix_.offsets, matrix_.columns.data(), wide_values_.empty() ? nullptr : wide_values_.data()};
    }
  }

  SparseRows matrix_;
  std::vector<double> wide_values_;
  std::vector<Index> shares_;  ///< where each thread's rows start, and their total
  Fetch halo_;
  PerThread<Matrix<float>> tiles_;
};

struct WeightedArc {
  Node source;
  Node target;
  float weight;
};

/// The entries of rows whose first is `first_node`.
Buffer<WeightedArc> list_arcs(const SparseRows& edges, Index first_node);

/// This rank's rows of the graph that has all ranks' arcs both ways; of repeated arcs, the heaviest. Collective.
SparseRows undirected_rows(const Comm& comm, const Partition& partition, Buffer<WeightedArc> arcs);

/// The edges without their directions: a pair weighs as much as the heavier of its two arcs. Fails unless all
/// weights are positive. Collective.
SparseRows undirected_edges(const Comm& comm, const Partition& partition, const SparseRows& edges, bool directed);

}  // namespace krein
