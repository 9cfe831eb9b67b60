// Metric MDS by majorisation (SMACOF; de Leeuw 1977), started from the classical solution. The stress of a point
// against L anchors lies below a parabola whose lowest point is pull / L away, so no step up to twice as long raises
// it; that also holds when all the points move at once and are each other's anchors.
//
// The landmarks are laid out against one another, and every other node is then placed against them. On a small graph
// all nodes are landmarks, and that is exact MDS.
#include <cmath>

#include "comm/stop.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "core/random.hpp"
#include "kernel/solver.hpp"
#include "kernel/vector.hpp"
#include "solve/components.hpp"
#include "solve/dense.hpp"
#include "solve/distances.hpp"
#include "solve/solve.hpp"

namespace krein::solve {
namespace {

constexpr Index kMostExact = 5000;
constexpr Index kClassicalPasses = 6;

/// Near the longest step that is safe: it about halves the iterations.
constexpr float kRelaxation = 1.8F;

/// Nodes with the same neighbours start on the same spot, where nothing would part them.
constexpr double kJitter = 1e-3;

std::vector<Node> draw_landmarks(Index nodes, Index count, Index seed) {
  const Permutation shuffled(nodes, Random(seed, Purpose::kSolver));
  std::vector<Node> landmarks(count);
  for (Index i = 0; i < count; ++i) landmarks[i] = static_cast<Node>(shuffled(i));
  std::ranges::sort(landmarks);
  return landmarks;
}

/// Sets pairs without a path as far apart as the farthest with one, and makes that distance 1. Returns what it was.
float normalize(const Comm& comm, View<float> distances) {
  PerThread<float> longest;
  parallel_for(distances.rows, [&](Index row, int thread) {
    float most = longest[thread];
#pragma omp simd reduction(max : most)
    for (Index j = 0; j < distances.cols; ++j) {
      const float finite = distances(row, j) < INFINITY ? distances(row, j) : 0;
      most = most > finite ? most : finite;
    }
    longest[thread] = most;
  });
  float unit = 0;
  longest.for_each([&](float most) { unit = std::max(unit, most); });
  unit = comm.max(unit);
  if (unit == 0) fail("method mds found no edge at any of its {} landmarks", distances.cols);
  parallel_for(distances.rows, [&](Index row, int /*thread*/) {
#pragma omp simd
    for (Index j = 0; j < distances.cols; ++j)
      distances(row, j) = (distances(row, j) < unit ? distances(row, j) : unit) / unit;
  });
  return unit;
}

class StressLayout {
 public:
  StressLayout(const Comm& comm, const Spec& spec, const Dataset& dataset)
      : comm_(comm),
        spec_(spec),
        dataset_(dataset),
        owned_(dataset.nodes.owned()),
        landmarks_(draw_landmarks(dataset.nodes.total(), *spec.rank, spec.seed)),
        ours_{std::ranges::lower_bound(landmarks_, owned_.begin) - landmarks_.begin(),
              std::ranges::lower_bound(landmarks_, owned_.end) - landmarks_.begin()},
        distances_(landmark_distances(comm, dataset, landmarks_)),
        unit_(normalize(comm, distances_)),
        points_(owned_.size(), *spec.dim) {}

  Solution solve() && {
    start_classically();
    std::vector<double> stress = lay_out_landmarks();
    if (comm_.any(ours_.size() < owned_.size())) stress.push_back(place_others());
    kernel::scale(points_.flat(), unit_, points_.flat());
    return {.vectors = std::move(points_), .stress = std::move(stress)};
  }

 private:
  /// The row of this rank's i-th landmark.
  Index row_of(Index i) const { return landmarks_[ours_.begin + i] - owned_.begin; }

  float squares(Index row) const { return kernel::dot(distances_.row(row), distances_.row(row)); }

  void jitter(Index row) {
    Random random(spec_.seed, Purpose::kSolver, owned_.begin + row);
    for (float& coordinate : points_.row(row)) coordinate += random.symmetric(kJitter);
  }

  /// B x, where B is -1/2 the squared distances between landmarks, centred on both sides.
  Matrix<double> times_gram(View<const double> x) const {
    const auto centred = [&](View<const double> part) {
      const std::vector<double> sums = sum_over_rows(comm_, part.rows, part.cols, [&](Index i, double* sum) {
        std::ranges::transform(part.row(i), std::span(sum, part.cols), sum, std::plus());
      });
      Matrix<double> out(part);
      for (Index i = 0; i < out.rows; ++i) {
        for (Index j = 0; j < out.cols; ++j) out(i, j) -= sums[j] / static_cast<double>(distances_.cols);
      }
      return out;
    };
    const Buffer<double> all = comm_.concatenate(centred(x).flat());
    Matrix<double> image(x.rows, x.cols);
    Matrix<double> halves;
    for (Index first = 0; first < x.rows; first += 192) {
      const Range tile{first, std::min(x.rows, first + 192)};
      halves.resize(tile.size(), distances_.cols);
      parallel_for(tile.size(), [&](Index i, int /*thread*/) {
        const float* distance = &distances_(row_of(first + i), 0);
#pragma omp simd
        for (Index j = 0; j < halves.cols; ++j) halves(i, j) = -0.5 * distance[j] * distance[j];
      });
      multiply(halves, View<const double>(all.data(), halves.cols, x.cols), image.slice(tile));
    }
    return centred(image);
  }

  void start_classically() {
    const Index width = std::min(distances_.cols, (2 * points_.cols) + 12);  // the largest may be negative
    Eigenpairs pairs =
        dominant_pairs(comm_, ours_, width, kClassicalPasses, spec_.seed, [&](auto x) { return times_gram(x); });
    const double closeness = 1e-6 * std::abs(pairs.values.front());
    multiply(pairs.vectors, orientation(comm_, pairs.values, pairs.vectors, ours_.begin, closeness), pairs.vectors);
    pairs.keep_first(points_.cols);
    for (Index i = 0; i < ours_.size(); ++i) {
      for (Index k = 0; k < pairs.vectors.cols; ++k)
        points_(row_of(i), k) = static_cast<float>(pairs.vectors(i, k) * std::sqrt(std::max(0.0, pairs.values[k])));
      jitter(row_of(i));
    }
  }

  void share_landmarks() {
    Buffer<float> ours;
    for (Index i = 0; i < ours_.size(); ++i) std::ranges::copy(points_.row(row_of(i)), std::back_inserter(ours));
    const Buffer<float> all = comm_.concatenate(ours);
    anchors_.resize_aligned(points_.cols, distances_.cols);
    for (Index j = 0; j < anchors_.cols; ++j) {
      for (Index k = 0; k < anchors_.rows; ++k) anchors_(k, j) = all[(j * anchors_.rows) + k];
    }
  }

  /// Returns a point's stress against the anchors, and moves it `relaxation` times the majorising step.
  float step(Index row, float relaxation) {
    thread_local Buffer<float> scratch;
    scratch.resize(round_up(points_.cols, 16) + distances_.cols);
    const std::span<float> point = points_.row(row);
    const std::span<float> pull(scratch.data(), point.size());
    const float stress = kernel::stress_and_pull(point, anchors_, distances_.row(row),
                                                 &scratch[round_up(points_.cols, 16)], pull.data());
    const float length = relaxation / static_cast<float>(anchors_.cols);
    for (size_t k = 0; k < point.size(); ++k) point[k] += length * pull[k];
    return stress;
  }

  std::vector<double> lay_out_landmarks() {
    const auto total = [&](const auto& term) {
      return sum_over_rows(comm_, ours_.size(), 1, [&](Index i, double* sum) { *sum += term(row_of(i)); })[0];
    };
    const double scale = total([&](Index row) { return squares(row); });
    const double tolerance = *spec_.tolerance;
    std::vector<double> stress;
    for (bool settled = false; !settled;) {
      const Index done = std::ssize(stress);
      settled = done >= 2 && stress[done - 2] - stress[done - 1] <= tolerance;
      if (!settled && done == spec_.iterations) {
        if (tolerance > 0)
          fail("the stress still falls after {} iterations; raise solve.iterations or solve.tolerance", done);
        settled = true;
      }
      share_landmarks();
      stress.push_back(total([&](Index row) { return step(row, settled ? 0 : kRelaxation); }) / scale);
      stop_if_asked(comm_);
      log_status(fmt::format("stress {:.6f} after {} iterations", stress.back(), done));
    }
    return stress;
  }

  /// Each node starts at its nearest landmark, and settles on its own. Those that reach none would scatter at random,
  /// so they start, and in the end are parted, as their components' `diffusion_layout` has them.
  double place_others() {
    constexpr double kParting = 0.05;  // of the longest distance
    bool has_unreached = false;
    for (Index row = 0; row < owned_.size() && !has_unreached; ++row)
      has_unreached = std::ranges::min(distances_.row(row)) >= 1;
    Matrix<double> layout;
    if (comm_.any(has_unreached)) {
      Transition walk(comm_, dataset_);
      layout = Components(walk).diffusion_layout(points_.cols, spec_.seed);
    }
    const auto add_layout = [&](Index row, double share) {
      for (Index k = 0; k < points_.cols; ++k) points_(row, k) += static_cast<float>(share * layout(row, k));
    };
    const std::vector<double> sums = sum_over_rows(comm_, owned_.size(), 2, [&](Index row, double* sum) {
      const float scale = squares(row);
      if (!std::ranges::binary_search(landmarks_, owned_.begin + row)) {
        const Index nearest = std::ranges::min_element(distances_.row(row)) - distances_.row(row).begin();
        const bool is_apart = distances_(row, nearest) >= 1;
        for (Index k = 0; k < points_.cols && !is_apart; ++k) points_(row, k) = anchors_(k, nearest);
        is_apart ? add_layout(row, 1) : jitter(row);
        double before = INFINITY;
        for (Index iteration = 0; iteration < spec_.iterations; ++iteration) {
          const double stress = step(row, kRelaxation);
          if (std::exchange(before, stress) - stress <= *spec_.tolerance * scale) break;
        }
        if (is_apart) add_layout(row, kParting);
      }
      sum[0] += step(row, 0);
      sum[1] += scale;
    });
    return sums[0] / sums[1];
  }

  const Comm& comm_;
  const Spec& spec_;
  const Dataset& dataset_;
  Range owned_;
  std::vector<Node> landmarks_;
  Range ours_;  ///< the landmarks that this rank owns
  Matrix<float> distances_;

  float unit_;
  Matrix<float> points_;
  Matrix<float> anchors_;  ///< K x landmarks
};

}  // namespace

Solution mds(const Comm& comm, Spec spec, const Dataset& dataset) {
  const Index nodes = dataset.nodes.total();
  spec.tolerance.otherwise(1e-6);
  const Index usual = std::max<Index>(512, spec.dim.is_set() ? 4 * *spec.dim : 0);
  spec.rank.otherwise(nodes <= kMostExact ? nodes : usual);
  spec.rank = std::min(*spec.rank, nodes);
  settle_dim(spec, 16, *spec.rank - 1, "the distances between its solve.rank landmarks");
  Solution solution = StressLayout(comm, spec, dataset).solve();
  note("stress over summed squared distances: {:.5f}, {}", solution.stress.back(),
       *spec.rank == nodes ? "over all pairs" : fmt::format("against {} landmarks", *spec.rank));
  solution.chosen = std::move(spec);
  return solution;
}

}  // namespace krein::solve
