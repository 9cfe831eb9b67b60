// Chebyshev-filtered subspace iteration (Zhou, Saad, Tiago and Chelikowsky 2006). A polynomial of P that stays within 1
// over the unwanted eigenvalues, and grows fast above them, is applied to a block of vectors; Rayleigh-Ritz then sorts
// the block out. A block finds every copy of a repeated eigenvalue, which Lanczos does not, and nearly all the work is
// sparse products with no reduction between them.
//
// The polynomial T is applied as T(P) x = T(value) x + z, where z follows T's recurrence driven by the residual of x.
// Rounding errors in z shrink with that residual, so the products are in float while the result converges in double.
//
// Where that is slow to converge, `Inverse` takes the place of the polynomial, if the graph has one.
#include "solve/spectrum.hpp"

#include <array>
#include <cmath>
#include <optional>

#include "comm/stop.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "kernel/solver.hpp"
#include "solve/inverse.hpp"

namespace krein::solve {
namespace {

constexpr double kLowest = -1.01;  // below all eigenvalues, so that the damped interval is never empty
constexpr double kLeastResidual = 1e-13;
constexpr Index kMostDegree = 4000;

/// Graphs with short paths need fewer products, and have no sparse factor.
constexpr double kSlowProducts = 1500;

/// About what a solve costs, with its Rayleigh-Ritz. It only gains where the wanted eigenvalues are close to 1.
constexpr double kProductsPerSolve = 30;

/// Spare vectors widen the gap that the filter works on. A row is whole cache lines of floats.
Index block_width(Index count) { return round_up(count + std::max<Index>(8, count / 5), 16); }

/// The Chebyshev polynomial of this degree on [kLowest, cut].
struct Filter {
  double cut;
  Index degree = 1;

  double radius() const { return (cut - kLowest) / 2; }
  double mapped(double value) const { return 1 + ((value - cut) / radius()); }

  /// The logarithm of its growth with each degree.
  double rate(double value) const { return std::acosh(std::max(1.0, mapped(value))); }
};

/// For a block whose wanted eigenvalues end at `wanted`, with residuals up to `residual` that must fall by `excess`.
Filter design_filter(double wanted, double last, double residual, double excess) {
  Filter filter{last};
  // Each column holds about `residual` of the top eigenvectors. Grown past 1e5 they would drown it in the Gram matrix.
  const double safe = std::acosh(std::min(1e10, 1e5 / residual)) / filter.rate(1);
  const double enough = std::acosh(3 * excess) / filter.rate(wanted);
  filter.degree = std::max<Index>(2, std::lround(std::min({safe, enough, static_cast<double>(kMostDegree)})));
  // An eigenvalue that repeats past the end of the block sits at the cut, and would gain nothing on those below it.
  const double margin = filter.radius() * (std::cosh(1.5 / static_cast<double>(filter.degree)) - 1);
  filter.cut = std::min(last, wanted - margin);
  return filter;
}

class Subspace {
 public:
  Subspace(Transition& walk, const Components& components, Index width, Index seed)
      : walk_(walk), components_(components), seed_(seed), x_(walk.height(), width), image_(walk.rows(), width) {
    residuals_.resize(walk.rows(), width);
    for (Matrix<float>& term : terms_) term.resize(walk.height(), width);
    fill_random(vectors(), walk.partition.owned().begin, seed_, draws_++);
  }

  View<double> vectors() const { return x_.slice({0, walk_.rows()}); }
  const std::vector<double>& values() const { return values_; }

  /// Turns the block into Ritz vectors, and returns the norms of their residuals.
  std::vector<double> resolve() {
    const View<double> x = vectors();
    for (;;) {
      components_.centre(x);
      walk_.apply(x_, image_);
      const Matrix<double> gram = symmetric_inner(walk_.comm, x, x, walk_.degrees);
      Eigenpairs ritz = rayleigh_ritz(walk_.comm, gram, symmetric_inner(walk_.comm, x, image_, walk_.degrees));
      const Range found{0, ritz.vectors.cols};
      multiply(x, ritz.vectors, x.columns(found));
      multiply(image_, ritz.vectors, image_.columns(found));
      values_ = std::move(ritz.values);
      if (found.end == x.cols) return measure_residuals();
      redraw({found.end, x.cols});
    }
  }

  /// x = T(P) x / T(value), or just T(P) x where that is no larger. With t_k = T_k(value) and M = mapped(P),
  /// z_0 = 0, z_1 = r / radius and z_k+1 = 2 M z_k - z_k-1 + 2 t_k r / radius.
  void apply(Filter filter) {
    const auto polynomial = [&](Index degree, double value) {
      const auto k = static_cast<double>(degree);
      return value > filter.cut ? std::cosh(k * filter.rate(value))
                                : std::cos(k * std::acos(std::max(-1.0, filter.mapped(value))));
    };
    const auto gain = static_cast<float>(2 / filter.radius());
    const auto shift = static_cast<float>(2 * filter.mapped(0));
    View<float> current = terms_[0];
    View<float> older = terms_[1];
    parallel_for(walk_.rows(), [&](Index row, int /*thread*/) {
      std::ranges::transform(residuals_.row(row), &current(row, 0), [&](float r) { return r * gain / 2; });
      std::ranges::fill(older.row(row), 0);
    });
    std::vector<float> drive(x_.cols);
    for (Index k = 1; k < filter.degree; ++k, std::swap(current, older)) {
      for (Index j = 0; j < x_.cols; ++j) drive[j] = gain * static_cast<float>(polynomial(k, values_[j]));
      walk_.adjacency.multiply(current, [&](Range tile, View<float> sums) {
        const float* scales = &walk_.inverse_degrees[tile.begin];
        kernel::advance({sums, scales, gain, current.slice(tile), shift, residuals_.slice(tile), drive.data()},
                        older.slice(tile));
      });
    }

    std::vector<double> kept(x_.cols);
    std::vector<double> scales(x_.cols);
    for (Index j = 0; j < x_.cols; ++j) {
      kept[j] = polynomial(filter.degree, values_[j]);
      scales[j] = 1 / std::max(1.0, kept[j]);
    }
    parallel_for(walk_.rows(), [&](Index row, int /*thread*/) {
#pragma omp simd
      for (Index j = 0; j < x_.cols; ++j) x_(row, j) = scales[j] * ((kept[j] * x_(row, j)) + current(row, j));
    });
  }

  void normalize() {
    const std::vector<double> squares = sum_over_rows(walk_.comm, walk_.rows(), x_.cols, [&](Index row, double* sums) {
      for (Index j = 0; j < x_.cols; ++j) sums[j] += x_(row, j) * x_(row, j);
    });
    parallel_for(walk_.rows(), [&](Index row, int /*thread*/) {
      for (Index j = 0; j < x_.cols; ++j) x_(row, j) /= std::sqrt(squares[j]);
    });
  }

 private:  /// Replaces columns that fell into the span of the others. Each node gets an equal share of their norm.
  void redraw(Range columns) {
    if (draws_ > 100) fail("the eigensolver broke down; the weights span too many orders of magnitude");
    const View<double> fresh = vectors().columns(columns);
    fill_random(fresh, walk_.partition.owned().begin, seed_, draws_++);
    for (Index row = 0; row < fresh.rows; ++row) {
      for (double& value : fresh.row(row)) value *= std::sqrt(walk_.inverse_degrees[row]);
    }
  }

  std::vector<double> measure_residuals() {
    std::vector<double> norms = sum_over_rows(walk_.comm, walk_.rows(), x_.cols, [&](Index row, double* sums) {
      const double degree = walk_.degrees[row];
#pragma omp simd
      for (Index j = 0; j < x_.cols; ++j) {
        const double residual = image_(row, j) - (values_[j] * x_(row, j));
        residuals_(row, j) = static_cast<float>(residual);
        sums[j] += degree * residual * residual;
      }
    });
    for (double& norm : norms) norm = std::sqrt(norm);
    return norms;
  }

  Transition& walk_;
  const Components& components_;
  Index seed_;
  Index draws_ = 0;
  std::vector<double> values_;
  Matrix<double> x_;
  Matrix<double> image_;  ///< P x
  Matrix<float> residuals_;
  std::array<Matrix<float>, 2> terms_;
};

}  // namespace

Index spectrum_size(const Transition& walk, const Components& components) {
  return walk.partition.total() - components.isolated() - components.count();
}

Eigenpairs leading_spectrum(Transition& walk, const Components& components, Index count, Accuracy accuracy) {
  const Index width = std::min(block_width(count), spectrum_size(walk, components));
  Subspace subspace(walk, components, width, accuracy.seed);
  // Long paths and meshes have eigenvalues closer to 1 than the tolerance, which alone would not tell them apart.
  const auto allowed = [&](double value) {
    return std::max(kLeastResidual, std::min(accuracy.tolerance, std::sqrt(accuracy.tolerance) * (1 - value)));
  };
  std::optional<Inverse> inverse;
  for (Index products = 1;; ++products) {
    const std::vector<double> residuals = subspace.resolve();
    const std::vector<double>& values = subspace.values();
    // Where `count` cuts through a repeated eigenvalue, all its copies have a say in which are kept.
    const double closeness = allowed(values[0]) / 100;
    Index needed = count;
    while (needed < width && values[count - 1] - values[needed] <= closeness) ++needed;
    const double worst = std::ranges::max(std::span(residuals).first(needed));
    double excess = 0;
    for (Index j = 0; j < needed; ++j) excess = std::max(excess, residuals[j] / allowed(values[j]));
    stop_if_asked(walk.comm);
    log_status(fmt::format("eigenvectors: residual {:.1e} after {} products", worst, products));
    const bool spent = products + 1 >= accuracy.products;
    if (excess <= 1 || (spent && accuracy.tolerance == 0)) {
      note("{} eigenvectors in {} products; largest residual {:.1e}", count, products, worst);
      const View<double> found = subspace.vectors().columns({0, needed});
      const Matrix<double> turn = orientation(walk.comm, values, found, walk.partition.owned().begin, closeness);
      return {{values.begin(), values.begin() + count}, product(found, turn.columns({0, count}))};
    }
    if (spent) {
      fail(
          "the eigenvectors did not converge: the residual is {:.1e} after {} products; raise solve.iterations or "
          "solve.tolerance",
          worst, products);
    }
    Filter filter = design_filter(values[count - 1], values.back(), std::ranges::max(residuals), excess);
    const double foreseen = static_cast<double>(products) + (std::acosh(excess) / filter.rate(values[count - 1]));
    const bool inverse_is_quicker =
        std::log((1 - values.back()) / (1 - values[count - 1])) > kProductsPerSolve * filter.rate(values[count - 1]);
    if (!inverse && inverse_is_quicker && foreseen > kSlowProducts) inverse.emplace(walk);
    if (inverse && inverse_is_quicker && inverse->exists()) {
      inverse->apply(subspace.vectors());
      subspace.normalize();
      continue;
    }
    filter.degree = std::min(filter.degree, accuracy.products - products);
    subspace.apply(filter);
    products += filter.degree - 1;
  }
}

}  // namespace krein::solve
