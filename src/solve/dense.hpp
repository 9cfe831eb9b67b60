#pragma once

#include <functional>
#include <span>
#include <vector>

#include "comm/comm.hpp"
#include "core/matrix.hpp"
#include "core/parallel.hpp"

// Dense algebra. A tall matrix is split over the ranks by rows; a small one is the same on all of them.
namespace krein::solve {

/// Eigenvalues, largest first, and their vectors as columns.
struct Eigenpairs {
  std::vector<double> values;
  Matrix<double> vectors;

  void keep_first(Index count);
};

/// a' diag(weights) b for tall a and b; the weights are 1 if none are given. Collective.
Matrix<double> inner(const Comm& comm, View<const double> a, View<const double> b,
                     std::span<const double> weights = {});

/// The same where the result is known to be symmetric, in little more than half the time.
Matrix<double> symmetric_inner(const Comm& comm, View<const double> a, View<const double> b,
                               std::span<const double> weights = {});

/// out = tall small. `out` may be `tall`.
void multiply(View<const double> tall, View<const double> small, View<double> out);
Matrix<double> product(View<const double> tall, View<const double> small);

/// Calls `add(row, sums)` for each of this rank's rows, and returns the `width` sums over all ranks. Collective.
template <class Add>
std::vector<double> sum_over_rows(const Comm& comm, Index rows, Index width, const Add& add) {
  Matrix<double> parts(thread_count(), round_up(width, 16));
  parallel_for(rows, [&](Index row, int thread) { add(row, &parts(thread, 0)); });
  std::vector<double> sums(width);
  for (Index thread = 0; thread < parts.rows; ++thread) {
    for (Index j = 0; j < width; ++j) sums[j] += parts(thread, j);
  }
  comm.all_reduce(std::span(sums));
  return sums;
}

template <class From, class To>
void convert(View<From> from, View<To> to) {
  parallel_for(to.rows, [&](Index row, int /*thread*/) {
#pragma omp simd
    for (Index j = 0; j < to.cols; ++j) to(row, j) = static_cast<To>(from(row, j));
  });
}

template <class To, class From>
Matrix<To> converted(const View<From>& from) {
  Matrix<To> to;
  to.resize(from.rows, from.cols);
  convert(from, to.view());
  return to;
}

/// Numbers in [-1, 1) that depend on the keys and on their place in the whole matrix, not on the partition.
void fill_random(View<double> tall, Index first_row, Index seed, Index stream);

/// Solves the small problem h c = value gram c, with c' gram c = 1. Directions in which `gram` is below `floor`, or
/// lost in rounding, are left out, so there may be fewer pairs than columns. Collective.
Eigenpairs rayleigh_ritz(const Comm& comm, View<const double> gram, View<const double> h, double floor = 0);

/// Approximates at most `width` eigenpairs of largest magnitude of a symmetric operator on tall matrices, by subspace
/// iteration from a random start (Halko, Martinsson and Tropp 2011). Applies it `passes` times. Collective.
Eigenpairs dominant_pairs(const Comm& comm, Range rows, Index width, Index passes, Index seed,
                          const std::function<Matrix<double>(View<const double>)>& apply);

/// Eigenvectors are only defined up to sign, and up to rotation where eigenvalues repeat. Returns the orthogonal matrix
/// that settles both, the same for any partition. Values within `closeness` count as equal. Collective.
Matrix<double> orientation(const Comm& comm, std::span<const double> values, View<const double> vectors,
                           Index first_row, double closeness);

}  // namespace krein::solve
