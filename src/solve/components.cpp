#include "solve/components.hpp"

#include <boost/pending/disjoint_sets.hpp>

#include <cmath>
#include <numeric>

#include "core/random.hpp"

namespace krein::solve {
namespace {

/// The first node of each row's component. A rank joins what it sees, its halo included, and the ranks then trade the
/// least node of each set until none falls: as many rounds as a path must change ranks, not as it has edges.
Buffer<Node> first_nodes(Transition& walk) {
  boost::disjoint_sets_with_storage<> sets(walk.height());
  for (Index row = 0; row < walk.rows(); ++row) {
    for (const Node neighbor : walk.adjacency.matrix().row(row)) sets.union_set<size_t>(row, neighbor);
  }
  Buffer<Node> first(walk.height());
  std::iota(first.begin(), first.end(), static_cast<Node>(walk.partition.owned().begin));
  Buffer<Node> least(walk.height(), kMaxNodes);
  for (bool fell = true; fell;) {
    walk.adjacency.fetch_halo(as_column(first));
    for (size_t row = 0; row < first.size(); ++row) {
      Node& of_set = least[sets.find_set(row)];
      of_set = std::min(of_set, first[row]);
    }
    fell = false;
    for (Index row = 0; row < walk.rows(); ++row) {
      const Node of_set = least[sets.find_set<size_t>(row)];
      fell |= std::exchange(first[row], of_set) != of_set;
    }
    fell = walk.comm.any(fell);
  }
  first.resize(walk.rows());
  return first;
}

/// Returns the distinct nodes, ascending, and sets `places` to where each of `nodes` is among them.
Buffer<Node> number_distinct(const Buffer<Node>& nodes, Buffer<Index>& places) {
  Buffer<Node> distinct = nodes;
  std::ranges::sort(distinct);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  for (const Node node : nodes) places.push_back(std::ranges::lower_bound(distinct, node) - distinct.begin());
  return distinct;
}

}  // namespace

Components::Components(Transition& walk) : walk_(walk), route_(walk.comm) {
  pieces_ = number_distinct(first_nodes(walk), piece_of_);
  route_.plan(std::ssize(pieces_), [&](Index piece) { return walk.partition.owner(pieces_[piece]); });
  Buffer<Node> arrivals;
  route_.send([&](Index piece) { return pieces_[piece]; }, arrivals);
  meeting_ = std::ssize(number_distinct(arrivals, joined_));
  isolated_ = walk.comm.sum<Index>(std::ranges::count(walk.degrees, 0.0));
  count_ = walk.comm.sum(meeting_) - isolated_;
}

void Components::join(View<double> of_piece) const {
  Matrix<double> arrivals(route_.arrived(), of_piece.cols);
  route_.send_rows<double>(of_piece, arrivals);
  Matrix<double> totals(meeting_, of_piece.cols);
  for (Index i = 0; i < arrivals.rows; ++i)
    std::ranges::transform(totals.row(joined_[i]), arrivals.row(i), &totals(joined_[i], 0), std::plus());
  for (Index i = 0; i < arrivals.rows; ++i) copy_row(totals.row(joined_[i]), &arrivals(i, 0));
  route_.reply_rows<double>(arrivals, of_piece);
}

Index Components::largest() const {
  std::vector<double> sizes(route_.sent());
  for (const Index piece : piece_of_) ++sizes[piece];
  join(as_column(sizes));
  return walk_.comm.max(sizes.empty() ? 0 : static_cast<Index>(std::ranges::max(sizes)));
}

Matrix<double> Components::diffusion_layout(Index width, Index seed) const {
  constexpr int kSteps = 8;  // of a lazy walk: fewer leave noise, and more draw a small component into one point
  const double bound = std::sqrt(3 / static_cast<double>(width));
  Matrix<double> x(walk_.height(), width);
  parallel_for(walk_.rows(), [&](Index row, int /*thread*/) {
    if (walk_.degrees[row] == 0) return;
    Random of_component(seed, Purpose::kSolver, pieces_[piece_of_[row]], -1);
    Random of_node(seed, Purpose::kSolver, walk_.partition.owned().begin + row, -2);
    for (double& value : x.row(row)) value = of_component.symmetric(bound) + of_node.symmetric(bound / 2);
  });
  Matrix<double> image(walk_.rows(), width);
  for (int step = 0; step < kSteps; ++step) {
    walk_.apply(x, image);
    std::ranges::transform(image.flat(), x.flat(), x.data, [](double a, double b) { return (a + b) / 2; });
  }
  x.resize(walk_.rows(), width);
  return x;
}

void Components::place_small(View<const double> eigenvectors, std::span<const double> weights, Index seed,
                             View<float> vectors) const {
  if (count_ < 2) return;
  std::vector<double> held(route_.sent());  // how many of the eigenvectors lie in each piece
  double squares = 0;
  for (Index row = 0; row < vectors.rows; ++row) {
    for (const double x : eigenvectors.row(row)) held[piece_of_[row]] += (weights.empty() ? 1 : weights[row]) * x * x;
    for (const double x : vectors.row(row)) squares += walk_.degrees[row] * x * x;
  }
  join(as_column(held));
  const auto enough = static_cast<double>(std::clamp<Index>(vectors.cols / 4, 1, 4));
  const double length = std::sqrt(walk_.comm.sum(squares) / walk_.volume);
  const Matrix<double> layout = diffusion_layout(vectors.cols, seed);
  for (Index row = 0; row < vectors.rows; ++row) {
    if (held[piece_of_[row]] >= enough - 0.5) continue;
    for (Index j = 0; j < vectors.cols; ++j) vectors(row, j) = static_cast<float>(length * layout(row, j));
  }
}

void Components::centre(View<double> x) const {
  const Index volume = x.cols;  // the column of the sums that holds the degrees
  Matrix<double> sums(route_.sent(), x.cols + 1);
  for (Index row = 0; row < x.rows; ++row) {
    const double degree = walk_.degrees[row];
    double* sum = &sums(piece_of_[row], 0);
#pragma omp simd
    for (Index j = 0; j < x.cols; ++j) sum[j] += degree * x(row, j);
    sum[volume] += degree;
  }
  join(sums);
  parallel_for(x.rows, [&](Index row, int /*thread*/) {
    if (walk_.degrees[row] == 0) {
      std::ranges::fill(x.row(row), 0);
      return;
    }
    const double* sum = &sums(piece_of_[row], 0);
    const double share = 1 / sum[volume];
#pragma omp simd
    for (Index j = 0; j < x.cols; ++j) x(row, j) -= share * sum[j];
  });
}

}  // namespace krein::solve
