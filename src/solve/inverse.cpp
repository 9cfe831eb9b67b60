#include "solve/inverse.hpp"

#include <Eigen/SparseCholesky>

#include "graph/arcs.hpp"

namespace krein::solve {
namespace {

using Sparse = Eigen::SparseMatrix<double, Eigen::ColMajor, Index>;
using Order = Eigen::PermutationMatrix<Eigen::Dynamic, Eigen::Dynamic, Index>;

/// Keeps the Laplacian invertible: above the rounding of its pivots, and below the eigenvalues of any but vast graphs.
constexpr double kShift = 1e-12;

/// With fixed rows the shift is an error in the solution, so it is as small as the rounding allows.
constexpr double kShiftWithFixed = 1e-14;

/// Entries of the factor for each of the Laplacian's.
constexpr Index kMostFill = 16;

/// Walks up the elimination tree from each entry of an upper triangle (Davis 2006, section 4.1), but unlike Eigen's
/// analysis gives up once the factor is too large.
bool stays_sparse(const Sparse& upper, Index most) {
  std::vector<Index> parents(upper.cols(), -1);
  std::vector<Index> last_seen(upper.cols(), -1);
  for (Index column = 0; column < upper.cols() && most >= 0; ++column) {
    last_seen[column] = column;
    for (Sparse::InnerIterator entry(upper, column); entry; ++entry) {
      for (Index at = entry.index(); last_seen[at] != column; at = parents[at], --most) {
        if (parents[at] < 0) parents[at] = column;
        last_seen[at] = column;
      }
    }
  }
  return most >= 0;
}

/// L + shift D, on the root.
Sparse gather_laplacian(Transition& walk, std::span<const Node> fixed) {
  constexpr Node kFixed = ~Node{0};
  const double shift = walk.comm.any(!fixed.empty()) ? kShiftWithFixed : kShift;
  const SparseRows& edges = walk.adjacency.matrix();
  const Index first = walk.partition.owned().begin;
  Buffer<Node> numbers(walk.height());
  std::iota(numbers.begin(), numbers.end(), static_cast<Node>(first));
  for (size_t row = 0; row < fixed.size(); ++row) numbers[row] = fixed[row] != 0 ? kFixed : numbers[row];
  walk.adjacency.fetch_halo(as_column(numbers));
  Buffer<Eigen::Triplet<double, Index>> entries;
  for (Index row = 0; row < edges.rows(); ++row) {
    entries.emplace_back(first + row, first + row, walk.degrees[row] > 0 ? (1 + shift) * walk.degrees[row] : 1);
    for (Index entry = edges.offsets[row]; entry < edges.offsets[row + 1]; ++entry) {
      const Node other = numbers[edges.columns[entry]];
      if (numbers[row] != kFixed && other != kFixed) entries.emplace_back(first + row, other, -edges.value(entry));
    }
  }
  entries = scatter(walk.comm, entries, [](const auto& /*entry*/) { return 0; });
  const Index size = walk.comm.is_root() ? walk.partition.total() : 0;
  Sparse laplacian(size, size);
  laplacian.setFromTriplets(entries.begin(), entries.end());
  return laplacian;
}

}  // namespace

struct Inverse::Factor {
  Order order;
  Eigen::SimplicialLDLT<Sparse, Eigen::Upper, Eigen::NaturalOrdering<Index>> cholesky;
};

Inverse::Inverse(Transition& walk, std::span<const Node> fixed) : walk_(walk), factor_(std::make_unique<Factor>()) {
  const Index entries = walk.comm.sum(walk.adjacency.matrix().entries() + walk.rows());
  if (!walk.comm.is_alone() && entries > kEdgesPerRound) return;
  const Sparse laplacian = gather_laplacian(walk, fixed);
  walk.comm.on_root([&] {
    Eigen::AMDOrdering<Index>()(laplacian, factor_->order);
    Sparse upper(laplacian.rows(), laplacian.cols());
    upper.selfadjointView<Eigen::Upper>() =
        laplacian.selfadjointView<Eigen::Upper>().twistedBy(factor_->order.inverse());
    exists_ = stays_sparse(upper, kMostFill * entries) && factor_->cholesky.compute(upper).info() == Eigen::Success;
  });
  exists_ = walk.comm.any(exists_);
}

Inverse::~Inverse() = default;

void Inverse::apply(View<double> x) const {
  constexpr Index kColumns = 8;  // at a time on the root
  Route route(walk_.comm);
  route.plan(x.rows, [](Index /*row*/) { return 0; });
  Matrix<double> own;
  Matrix<double> all;
  for (Index first = 0; first < x.cols; first += kColumns) {
    const View<double> strip = x.columns(Range{0, x.cols} & Range{first, first + kColumns});
    own.resize(x.rows, strip.cols);
    all.resize(route.arrived(), strip.cols);
    parallel_for(x.rows, [&](Index row, int /*thread*/) {
      for (Index j = 0; j < strip.cols; ++j) own(row, j) = walk_.degrees[row] * strip(row, j);
    });
    route.send_rows<double>(own, all);
    parallel_for(walk_.comm.is_root() ? strip.cols : 0, [&](Index j, int /*thread*/) {
      auto column = Eigen::VectorXd::Map(&all(0, j), all.rows, Eigen::InnerStride<>(all.stride));
      const Eigen::VectorXd given = factor_->order.inverse() * column;
      const Eigen::VectorXd solved = factor_->cholesky.solve(given);
      column = factor_->order * solved;
    });
    route.reply_rows<double>(all, own);
    strip.copy_from(own);
  }
}

}  // namespace krein::solve
