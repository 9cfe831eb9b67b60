// Solves X'LX a = lambda X'DX a for the centred features X. With more features than nodes X'DX is singular, and nearly
// so well before that, where the map would fit the training nodes and say nothing of new ones. So, as in He and
// Niyogi's Laplacianfaces, it is sought among the leading `solve.rank` principal components.
#include "core/error.hpp"
#include "solve/dense.hpp"
#include "solve/solve.hpp"
#include "solve/transition.hpp"

namespace krein::solve {
namespace {

constexpr Index kPasses = 6;

/// The features less their mean, weighted by degree, so that a node without edges has no say.
class CentredFeatures {
 public:
  CentredFeatures(const Transition& walk, const Features& features) : walk_(walk), features_(features) {
    if (features.is_sparse) {
      values_.assign(features.sparse.values.begin(), features.sparse.values.end());
    } else {
      dense_ = converted<double>(features.dense);
    }
    Matrix<double> shares(walk.rows(), 1);
    shares.fill(1 / walk.volume);
    mean_ = weighted_sums(shares);
  }

  /// Where the map sends the mean, as one row.
  Matrix<double> centre(View<const double> map) const { return inner(Comm(), mean_, map); }

  /// X map, with room for the halo.
  Matrix<double> project(View<const double> map) const {
    Matrix<double> image(walk_.height(), map.cols);
    if (!features_.is_sparse) multiply(dense_, map, image);
    const Matrix<double> shift = centre(map);
    parallel_ranges(walk_.rows(), [&](Range rows, int /*thread*/) {
      if (features_.is_sparse) kernel::sparse_product(sparse().slice(rows), map, image.slice(rows));
      for (Index row = rows.begin; row < rows.end; ++row)
        std::ranges::transform(image.row(row), shift.row(0), &image(row, 0), std::minus());
    });
    return image;
  }

  /// (features)' D y, which is X' D y for a centred y. Collective.
  Matrix<double> weighted_sums(View<double> y) const {
    if (!features_.is_sparse) return inner(walk_.comm, dense_, y, walk_.degrees);
    Matrix<double> weighted(y.slice({0, walk_.rows()}));
    for (Index row = 0; row < weighted.rows; ++row) {
      for (double& value : weighted.row(row)) value *= walk_.degrees[row];
    }
    Matrix<double> sums(features_.dim, y.cols);
    parallel_ranges(y.cols, [&](Range columns, int /*thread*/) {
      kernel::add_transposed_product(sparse(), weighted.columns(columns), sums.columns(columns));
    });
    walk_.comm.all_reduce(sums.flat());
    return sums;
  }

  /// A variance below this is what rounding leaves of the mean.
  double noise() const { return 1e-20 * walk_.volume * centre(mean_)(0, 0); }

 private:
  kernel::SparseView<double> sparse() const {
    return {features_.sparse.offsets, features_.sparse.columns.data(), values_.data()};
  }

  const Transition& walk_;
  const Features& features_;
  std::vector<double> values_;
  Matrix<double> dense_;
  Matrix<double> mean_;  ///< one column
};

/// Columns that span the leading principal components, on every rank.
Matrix<double> principal_axes(const CentredFeatures& features, Index dim, Index rank, Index seed) {
  if (dim <= rank) {
    Matrix<double> all(dim, dim);
    for (Index j = 0; j < dim; ++j) all(j, j) = 1;
    return all;
  }
  const auto covariance = [&](View<const double> axes) { return features.weighted_sums(features.project(axes)); };
  Eigenpairs pairs = dominant_pairs(Comm(), {0, dim}, std::min(dim, rank + 16), kPasses, seed, covariance);
  pairs.keep_first(rank);
  return std::move(pairs.vectors);
}

}  // namespace

Solution lpp(const Comm& comm, Spec spec, const Dataset& dataset) {
  constexpr Index kUsualDim = 32;
  if (dataset.features.dim == 0) fail("method lpp needs features, and no training node has one that is not zero");
  Transition walk(comm, dataset);
  if (walk.volume == 0) fail("method lpp needs at least one edge");
  // On cora and WebKB, new nodes are placed best with about one component for every five nodes that have an edge.
  const Index linked = comm.sum<Index>(walk.rows() - std::ranges::count(walk.degrees, 0.0));
  const Index least = 2 * (spec.dim.is_set() ? *spec.dim : kUsualDim);
  spec.rank.otherwise(std::max(least, std::min<Index>(256, linked / 5)));
  const CentredFeatures features(walk, dataset.features);
  const Matrix<double> axes = principal_axes(features, dataset.features.dim, *spec.rank, spec.seed);

  const Range mine{0, walk.rows()};
  const Matrix<double> y = features.project(axes);
  Matrix<double> image(walk.rows(), y.cols);
  walk.apply(y, image);
  const Matrix<double> gram = symmetric_inner(comm, y.slice(mine), y, walk.degrees);
  Eigenpairs pairs =
      rayleigh_ritz(comm, gram, symmetric_inner(comm, y.slice(mine), image, walk.degrees), features.noise());
  pairs.keep_first(settle_dim(spec, kUsualDim, pairs.vectors.cols, "the features' first solve.rank components"));

  Matrix<double> map = product(axes, pairs.vectors);
  multiply(map, orientation(Comm(), pairs.values, map, 0, 1e-9), map);
  Solution solution{converted<float>(features.project(map).slice(mine)), {}, Matrix<float>(map.rows + 1, map.cols)};
  convert(map.view(), solution.map.slice({0, map.rows}));
  std::ranges::transform(features.centre(map).flat(), &solution.map(map.rows, 0),
                         [](double value) { return static_cast<float>(-value); });
  for (const double value : pairs.values) solution.eigenvalues.push_back(1 - value);
  solution.chosen = std::move(spec);
  return solution;
}

}  // namespace krein::solve
