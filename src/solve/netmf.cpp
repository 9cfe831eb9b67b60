// With P = X diag(values) X' D, skip-gram with a window of T and b negatives factorises log M, where
//   M = volume / (b T) (P + ... + P^T) D^-1 = volume / b X diag(mean of values^r) X'.
// NetMF keeps the leading eigenvectors, so that M = F F', and takes the truncated SVD of log(max(M, 1)). That matrix is
// dense, so it is never stored: each product with it forms it again from F, a tile at a time.
#include <cmath>

#include "comm/stop.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "kernel/gemm.hpp"
#include "kernel/neural.hpp"
#include "kernel/solver.hpp"
#include "solve/solve.hpp"
#include "solve/spectrum.hpp"

namespace krein::solve {
namespace {

constexpr Index kMostNodes = 1'000'000;
constexpr Index kTileRows = 192;
constexpr Index kTileColumns = 512;
constexpr Index kPasses = 5;

/// F. Its first column stands for the eigenvalue 1: the walk's limit, taken to be the same in every component, so that
/// a small component does not outweigh the rest by the inverse of its volume.
Matrix<float> walk_factor(const Spec& spec, const Transition& walk, const Eigenpairs& spectrum) {
  const double negatives = *spec.negative_weight;
  std::vector<double> scales;
  for (const double value : spectrum.values) {
    double sum = 0;
    for (Index power = 0; power < *spec.window; ++power) sum = value * (1 + sum);
    scales.push_back(std::sqrt(std::max(0.0, sum / static_cast<double>(*spec.window)) * walk.volume / negatives));
  }
  Matrix<float> factor(walk.rows(), std::ssize(scales) + 1);
  for (Index row = 0; row < factor.rows; ++row) {
    if (walk.degrees[row] > 0) factor(row, 0) = static_cast<float>(1 / std::sqrt(negatives));
    for (Index j = 1; j < factor.cols; ++j)
      factor(row, j) = static_cast<float>(scales[j - 1] * spectrum.vectors(row, j - 1));
  }
  return factor;
}

/// The rows as a factor of a product in T.
template <class T>
View<const T> rounded(View<const float> rows, Matrix<T>& room) {
  if constexpr (std::is_same_v<T, float>) {
    return rows;
  } else {
    room.resize(rows.rows, rows.cols);
    kernel::activate(rows, -INFINITY, {}, room);
    return room;
  }
}

/// log(max(F F', 1)) x, by products in T. The ranks take turns to show everyone a few of their rows of F and x.
template <class T>
Matrix<double> times_log_matrix(const Transition& walk, View<const float> exact_factor, View<const double> exact_x) {
  Matrix<T> factor_room;
  Matrix<T> x_room;
  const Matrix<float> narrow_x = converted<float>(exact_x);
  const View<const T> factor = rounded(exact_factor, factor_room);
  const View<const T> x = rounded(narrow_x, x_room);
  Matrix<float> image(x.rows, x.cols);
  PerThread<std::pair<Matrix<float>, Matrix<T>>> tiles;
  Buffer<T> shown;
  for (int rank = 0; rank < walk.comm.size(); ++rank) {
    const Index theirs = walk.partition.of(rank).size();
    for (Index first = 0; first < theirs; first += kTileColumns) {
      const Range turn{first, std::min(theirs, first + kTileColumns)};
      shown.resize(turn.size() * (factor.cols + x.cols));
      const View<T> their_x(shown.data(), turn.size(), x.cols);
      const View<T> their_factor(shown.data() + (turn.size() * x.cols), factor.cols, turn.size());  // transposed
      if (rank == walk.comm.rank()) {
        their_x.copy_from(x.slice(turn));
        parallel_for(factor.cols, [&](Index j, int /*thread*/) {
          for (Index i = 0; i < turn.size(); ++i) their_factor(j, i) = factor(first + i, j);
        });
      }
      walk.comm.broadcast(shown, rank);
      parallel_for(divide_up(x.rows, kTileRows), [&](Index index, int thread) {
        const Range mine{index * kTileRows, std::min(x.rows, (index + 1) * kTileRows)};
        auto& [tile, tile_room] = tiles[thread];
        tile.resize(mine.size(), turn.size());
        kernel::gemm(kernel::Factor<T>(factor.slice(mine)), their_factor, tile);
        kernel::truncated_log(tile.flat());
        kernel::gemm(kernel::Factor<T>(rounded(tile, tile_room)), their_x, image.slice(mine), true);
      });
    }
  }
  return converted<double>(image);
}

}  // namespace

Solution netmf(const Comm& comm, Spec spec, const Dataset& dataset) {
  const Index nodes = dataset.nodes.total();
  if (nodes > kMostNodes) {
    fail("method netmf visits every pair of nodes, and takes at most {} nodes, not {}; use deepwalk",
         format_count(kMostNodes), format_count(nodes));
  }
  Transition walk(comm, dataset);
  const Components components(walk);
  const Index available = spectrum_size(walk, components);
  const Index dim = settle_dim(spec, 128, available, "this graph");
  spec.rank.otherwise(std::max<Index>(256, 2 * dim));
  spec.tolerance.otherwise(1e-3);
  spec.window.otherwise(10);
  spec.negative_weight.otherwise(1);
  const Index count = std::min(*spec.rank - 1, available);
  const Accuracy accuracy{*spec.tolerance, spec.iterations, spec.seed};
  const Matrix<float> factor = walk_factor(spec, walk, leading_spectrum(walk, components, count, accuracy));

  // The matrix is symmetric, so its singular values are the magnitudes of its eigenvalues.
  const Range owned = dataset.nodes.owned();
  Index pass = 0;
  Eigenpairs pairs =
      dominant_pairs(comm, owned, std::min(nodes, round_up(dim + 16, 16)), kPasses, spec.seed, [&](auto x) {
        stop_if_asked(comm);
        log_status(fmt::format("factorising: pass {} of {}", ++pass, kPasses));
        return (spec.bf16 ? times_log_matrix<Bf16> : times_log_matrix<float>)(walk, factor, x);
      });
  if (pairs.values.empty()) {
    fail("no pair of nodes meets on walks more than loss.negative_weight = {} times as often as by chance",
         *spec.negative_weight);
  }
  multiply(pairs.vectors, orientation(comm, pairs.values, pairs.vectors, owned.begin, 0), pairs.vectors);
  std::vector<Index> order(pairs.values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](Index j) { return -std::abs(pairs.values[j]); });

  Solution solution{Matrix<float>(owned.size(), dim), std::vector<double>(dim)};
  for (Index j = 0; j < std::min(dim, std::ssize(order)); ++j) {
    solution.eigenvalues[j] = pairs.values[order[j]];
    const double scale = std::sqrt(std::abs(solution.eigenvalues[j]));
    for (Index row = 0; row < owned.size(); ++row)
      solution.vectors(row, j) = static_cast<float>(scale * pairs.vectors(row, order[j]));
  }
  components.place_small(pairs.vectors, {}, spec.seed, solution.vectors);
  solution.chosen = std::move(spec);
  return solution;
}

}  // namespace krein::solve
