// Eigen solves the small matrices; products of tall ones go to the kernels.
#include "solve/dense.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

#include <cmath>

#include "core/error.hpp"
#include "core/random.hpp"
#include "kernel/gemm.hpp"

namespace krein::solve {
namespace {

constexpr Index kTileRows = 96;

/// An eigenvalue of a Gram matrix that is this far below its largest is rounding error.
constexpr double kGramNoise = 1e-13;

template <class Work>
void for_tiles(Index rows, const Work& work) {
  parallel_for(divide_up(rows, kTileRows), [&](Index tile, int thread) {
    work(Range{tile * kTileRows, std::min(rows, (tile + 1) * kTileRows)}, thread);
  });
}

/// The root solves it, so that ranks on different processors agree to the bit.
Eigenpairs symmetric_eigenpairs(const Comm& comm, View<const double> matrix) {
  const Index size = matrix.rows;
  std::vector<double> values;
  std::vector<double> vectors;
  comm.on_root([&] {
    if (size == 0) return;
    const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(Eigen::MatrixXd::Map(matrix.flat().data(), size, size));
    if (solver.info() != Eigen::Success || !solver.eigenvalues().allFinite())
      fail("the solver's numbers overflowed; scale the weights or the features nearer to 1");
    for (Index i = 0; i < size; ++i) {
      values.push_back(solver.eigenvalues()[size - 1 - i]);
      for (Index j = size - 1; j >= 0; --j) vectors.push_back(solver.eigenvectors()(i, j));
    }
  });
  comm.broadcast(values);
  comm.broadcast(vectors);
  return {std::move(values), Matrix<double>(View<const double>(vectors.data(), size, size))};
}

Index count_above_noise(const Eigenpairs& gram, double floor) {
  return std::ranges::count_if(gram.values,
                               [&](double value) { return value > std::max(floor, kGramNoise * gram.values[0]); });
}

/// A matrix w with w' gram w = I, from the first `count` eigenpairs of `gram`. Those lost in noise come out shorter.
Matrix<double> whitening(Eigenpairs gram, Index count) {
  gram.keep_first(count);
  for (Index j = 0; j < count; ++j) {
    const double scale = 1 / std::sqrt(std::max(gram.values[j], kGramNoise * gram.values[0]));
    for (Index i = 0; i < gram.vectors.rows; ++i) gram.vectors(i, j) *= scale;
  }
  return std::move(gram.vectors);
}

/// The same from Cholesky's factor, in a tenth of the time; or no columns, unless all of the eigenvalues of `gram` are
/// well above both `floor` and the noise.
Matrix<double> quick_whitening(const Comm& comm, View<const double> gram, double floor) {
  const Index size = gram.rows;
  std::vector<double> whitening;
  comm.on_root([&] {
    const auto matrix = Eigen::MatrixXd::Map(gram.flat().data(), size, size);
    const Eigen::LLT<Eigen::MatrixXd> factor(matrix);
    if (factor.info() != Eigen::Success) return;
    const Eigen::MatrixXd inverse = factor.matrixL().solve(Eigen::MatrixXd::Identity(size, size));
    // The trace bounds the largest eigenvalue, and that of the inverse the smallest. By rows, this is the transpose.
    if (1 / inverse.squaredNorm() > std::max(floor, kGramNoise * matrix.trace()))
      whitening.assign(inverse.data(), inverse.data() + inverse.size());
  });
  comm.broadcast(whitening);
  return Matrix<double>(View<const double>(whitening.data(), size, whitening.empty() ? 0 : size));
}

/// An orthonormal basis of the columns. A Gram matrix holds only half their digits, so those that it loses get a second
/// look, scaled up, before they are dropped.
Matrix<double> orthonormal(const Comm& comm, Matrix<double> tall) {
  for (bool again = false;; again = true) {
    const Matrix<double> products = symmetric_inner(comm, tall, tall);
    if (const Matrix<double> quick = quick_whitening(comm, products, 0); quick.cols > 0) return product(tall, quick);
    Eigenpairs gram = symmetric_eigenpairs(comm, products);
    const Index clear = count_above_noise(gram, 0);
    if (again || clear == 0 || clear == tall.cols) return product(tall, whitening(std::move(gram), clear));
    multiply(tall, whitening(std::move(gram), tall.cols), tall);
  }
}

/// Gram-Schmidt on the rows of a square matrix.
void orthonormalize_rows(View<double> rows) {
  const auto row = [&](Index i) { return Eigen::VectorXd::Map(rows.row(i).data(), rows.cols); };
  for (Index i = 0; i < rows.rows; ++i) {
    for (Index earlier = 0; earlier < i; ++earlier) row(i) -= row(i).dot(row(earlier)) * row(earlier);
    row(i).normalize();
  }
}

/// `inner`, of each strip of b only down to the diagonal if the rest `is_mirrored`.
Matrix<double> weighted_inner(const Comm& comm, View<const double> a, View<const double> b,
                              std::span<const double> weights, bool is_mirrored) {
  const Index strip_width = is_mirrored ? 32 : std::max<Index>(1, b.cols);
  Matrix<double> parts(thread_count() * a.cols, b.cols);
  const auto part = [&](Index thread) { return parts.slice({thread * a.cols, (thread + 1) * a.cols}); };
  PerThread<Matrix<double>> scratch;
  for_tiles(a.rows, [&](Range tile, int thread) {
    for (Index first = 0; first < b.cols; first += strip_width) {
      const Range strip{first, std::min(b.cols, first + strip_width)};
      const Range above{0, is_mirrored ? strip.end : a.cols};
      Matrix<double>& weighted = scratch[thread];
      weighted.resize_aligned(tile.size(), strip.size());
      for (Index i = 0; i < tile.size(); ++i) {
        const double weight = weights.empty() ? 1 : weights[tile.begin + i];
#pragma omp simd
        for (Index j = 0; j < weighted.cols; ++j) weighted(i, j) = weight * b(tile.begin + i, first + j);
      }
      kernel::gemm(kernel::transposed(a.slice(tile).columns(above)), weighted, part(thread).slice(above).columns(strip),
                   true);
    }
  });
  Matrix<double> sum(part(0));
  for (Index thread = 1; thread < thread_count(); ++thread)
    std::ranges::transform(sum.flat(), part(thread).flat(), sum.data, std::plus());
  comm.all_reduce(sum.flat());
  return sum;
}

}  // namespace

void Eigenpairs::keep_first(Index count) {
  if (count >= std::ssize(values)) return;
  values.resize(count);
  vectors = Matrix<double>(vectors.columns({0, count}));
}

Matrix<double> inner(const Comm& comm, View<const double> a, View<const double> b, std::span<const double> weights) {
  return weighted_inner(comm, a, b, weights, false);
}

Matrix<double> symmetric_inner(const Comm& comm, View<const double> a, View<const double> b,
                               std::span<const double> weights) {
  Matrix<double> sum = weighted_inner(comm, a, b, weights, true);
  for (Index i = 0; i < sum.rows; ++i) {
    for (Index j = 0; j < i; ++j) sum(i, j) = sum(j, i);
  }
  return sum;
}

void multiply(View<const double> tall, View<const double> small, View<double> out) {
  PerThread<Matrix<double>> scratch;
  for_tiles(tall.rows, [&](Range tile, int thread) {
    scratch[thread].resize_aligned(tile.size(), small.cols);
    kernel::gemm(tall.slice(tile), small, scratch[thread]);
    out.slice(tile).copy_from(scratch[thread]);
  });
}

Matrix<double> product(View<const double> tall, View<const double> small) {
  Matrix<double> out;
  out.resize(tall.rows, small.cols);
  multiply(tall, small, out);
  return out;
}

void fill_random(View<double> tall, Index first_row, Index seed, Index stream) {
  parallel_for(tall.rows, [&](Index row, int /*thread*/) {
    Random random(seed, Purpose::kSolver, stream, first_row + row);
    for (double& value : tall.row(row)) value = random.symmetric(1);
  });
}

Eigenpairs rayleigh_ritz(const Comm& comm, View<const double> gram, View<const double> h, double floor) {
  Matrix<double> basis = quick_whitening(comm, gram, floor);
  if (basis.cols == 0) {
    Eigenpairs axes = symmetric_eigenpairs(comm, gram);
    const Index count = count_above_noise(axes, floor);
    basis = whitening(std::move(axes), count);
  }
  Eigenpairs pairs = symmetric_eigenpairs(comm, inner(Comm(), basis, product(h, basis)));
  pairs.vectors = product(basis, pairs.vectors);
  return pairs;
}

Eigenpairs dominant_pairs(const Comm& comm, Range rows, Index width, Index passes, Index seed,
                          const std::function<Matrix<double>(View<const double>)>& apply) {
  Matrix<double> basis(rows.size(), width);
  fill_random(basis, rows.begin, seed, 0);
  for (Index pass = 1; pass < passes && basis.cols > 0; ++pass) basis = orthonormal(comm, apply(basis));
  if (basis.cols == 0) return {{}, std::move(basis)};
  const Matrix<double> image = apply(basis);
  Eigenpairs pairs = symmetric_eigenpairs(comm, inner(comm, basis, image));
  pairs.vectors = product(basis, pairs.vectors);
  return pairs;
}

// Each run of equal eigenvalues is turned so that its products with fixed random probes form a triangle with a positive
// diagonal. Making the largest entry positive would not do: in a symmetric graph two entries tie.
Matrix<double> orientation(const Comm& comm, std::span<const double> values, View<const double> vectors,
                           Index first_row, double closeness) {
  Matrix<double> probes;
  probes.resize(vectors.rows, vectors.cols);
  fill_random(probes, first_row, 0, -1);
  const Matrix<double> overlaps = inner(comm, probes, vectors);
  Matrix<double> turn(vectors.cols, vectors.cols);
  for (Range run; run.end < vectors.cols; run.begin = run.end) {
    while (++run.end < vectors.cols && std::abs(values[run.end] - values[run.begin]) <= closeness) continue;
    const View<double> axes = overlaps.slice(run).columns(run);
    orthonormalize_rows(axes);
    for (Index i = 0; i < run.size(); ++i) {
      for (Index j = 0; j < run.size(); ++j) turn(run.begin + i, run.begin + j) = axes(j, i);
    }
  }
  return turn;
}

}  // namespace krein::solve
