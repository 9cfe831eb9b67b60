// Both methods stop when one more round of averaging would change no row by more than the tolerance, relative to that
// row's own size: far from all labels the scores are tiny, and an absolute test would stop before any arrived.
#include "solve/propagate.hpp"

#include <cmath>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/passes.hpp"
#include "kernel/vector.hpp"
#include "kernel/vectorized.hpp"
#include "solve/dense.hpp"
#include "solve/inverse.hpp"
#include "solve/transition.hpp"

namespace krein::solve {
namespace {

/// A row of floats that sums to less has lost its digits.
constexpr float kFaintest = 1e-30F;

/// The labels that may be used.
SparseRows training_labels(const Dataset& dataset) {
  SparseRows seeds;
  for (Index row = 0; row < dataset.labels.of_node.rows(); ++row)
    dataset.roles[row] == Role::kTrain ? seeds.append_row_of(dataset.labels.of_node, row) : seeds.end_row();
  return seeds;
}

/// Counts rounds until the tolerance is met. A tolerance of zero asks for all the rounds allowed.
class Rounds {
 public:
  Rounds(Comm comm, const PropagationSpec& spec)
      : comm_(std::move(comm)), tolerance_(spec.tolerance), most_(spec.iterations) {}

  Index done() const { return done_; }

  /// Called for each row, with the sizes of the row and of its change.
  void observe(double size, double change, int thread) {
    if (change > (tolerance_ * size) + kFaintest) ++moving_[thread];
  }

  /// Ends a round, in which the rows were `observed` or not, and says whether to go on. Collective.
  bool next(bool observed) {
    ++done_;
    if (!observed) return true;
    Index moving = 0;
    moving_.for_each([&](Index& count) { moving += std::exchange(count, 0); });
    moving = comm_.sum(moving);
    if (moving > 0 && done_ < most_) return true;
    if (moving > 0 && tolerance_ > 0) {
      fail("the scores of {} nodes have not converged after {} rounds; raise solve.iterations or solve.tolerance",
           format_count(moving), format_count(done_));
    }
    note("{} rounds", format_count(done_));
    return false;
  }

  bool is_last() const { return done_ + 1 == most_; }

 private:
  Comm comm_;
  double tolerance_;
  Index most_;
  Index done_ = 0;
  PerThread<Index> moving_;
};

/// Iterates G = alpha P G + D^-1/2 Y, whose rows are multiples of F's. From zero it only grows, even in float, so it
/// cannot cycle.
Matrix<float> spread(Transition& walk, const SparseRows& seeds, Index classes, float alpha, Rounds& rounds) {
  const double mean_degree = walk.volume / static_cast<double>(walk.partition.total());
  const auto add_seed = [&](Index row, std::span<float> scores) {
    for (const Node label : seeds.row(row)) {
      const double scale = walk.degrees[row] > 0 ? std::sqrt(mean_degree / walk.degrees[row]) : 1;
      scores[label] += static_cast<float>(scale / static_cast<double>(seeds.degree(row)));
    }
  };
  Matrix<float> scores = spread_zeros(walk.height(), classes);
  Matrix<float> next;
  next.resize(walk.height(), classes);
  for (Index row = 0; row < walk.rows(); ++row) add_seed(row, scores.row(row));
  for (bool more = true; more; std::swap(scores, next)) {
    const bool observed = rounds.done() % 16 == 15 || rounds.is_last();
    walk.adjacency.multiply(scores.view(), next.view(), [&](Range tile, int thread) {
      kernel::vectorized(classes, [&](auto loops) {
        for (Index row = tile.begin; row < tile.end; ++row) {
          float* const now = &next(row, 0);
          loops.each(classes, [now, scale = alpha * walk.inverse_degrees[row]](Index c) { now[c] *= scale; });
          add_seed(row, next.row(row));
          if (!observed) continue;
          const auto [size, earlier] = loops.sums(classes, [now, before = &scores(row, 0)](Index c) {
            return formula::Two<float>{now[c], before[c]};
          });
          rounds.observe(size, size - earlier, thread);
        }
      });
    });
    more = rounds.next(observed);
  }
  return scores;
}

/// Moves the scores to the harmonic ones by a factor of the Laplacian, if it has a sparse one, and says whether it has.
bool solve_directly(Transition& walk, const SparseRows& seeds, View<double> scores, View<double> scratch) {
  constexpr int kRefinements = 3;
  Buffer<Node> fixed(walk.rows());
  for (Index row = 0; row < walk.rows(); ++row) fixed[row] = static_cast<Node>(seeds.degree(row));
  const Inverse inverse(walk, fixed);
  for (int round = 0; round < kRefinements && inverse.exists(); ++round) {
    walk.apply(scores, scratch);
    for (Index row = 0; row < walk.rows(); ++row) {
      for (Index c = 0; c < scores.cols; ++c) scratch(row, c) = fixed[row] != 0 ? 0 : scratch(row, c) - scores(row, c);
    }
    inverse.apply(scratch);
    std::ranges::transform(scratch.flat(), scores.flat(), scores.data, std::plus());
  }
  return inverse.exists();
}

/// Conjugate gradients on (I - P) F = 0 over the unlabelled nodes, in the inner product of D, for all classes at once.
/// It takes about the square root of the rounds that plain averaging would, but still as many as the longest path from
/// a label has edges. Graphs where those are many are the ones that can be solved directly.
Matrix<float> harmonic(Transition& walk, const SparseRows& seeds, Index classes, Rounds& rounds) {
  Matrix<double> scores(walk.height(), classes);
  Matrix<double> direction(walk.height(), classes);
  Matrix<double> residual(walk.rows(), classes);
  Matrix<double> image(walk.rows(), classes);
  // Calls `add(row, sums)` for the free rows; the others stay zero in `direction`.
  const auto over_free_rows = [&](const auto& add) {
    return sum_over_rows(walk.comm, walk.rows(), classes, [&](Index row, double* sums) {
      if (seeds.degree(row) == 0) add(row, walk.degrees[row], sums);
    });
  };
  const auto ratios = [](std::vector<double> above, const std::vector<double>& below) {
    std::ranges::transform(above, below, above.begin(), [](double a, double b) { return b > 0 ? a / b : 0; });
    return above;
  };

  for (Index row = 0; row < walk.rows(); ++row) {
    for (const Node label : seeds.row(row)) scores(row, label) = 1 / static_cast<double>(seeds.degree(row));
  }
  const auto start = [&] {
    walk.apply(scores, residual);
    return over_free_rows([&](Index row, double degree, double* sums) {
      for (Index c = 0; c < classes; ++c) {
        direction(row, c) = residual(row, c) -= scores(row, c);
        sums[c] += degree * residual(row, c) * residual(row, c);
      }
    });
  };
  std::vector<double> squares = start();

  constexpr Index kSlowRounds = 300;
  do {
    if (rounds.done() == kSlowRounds && solve_directly(walk, seeds, scores, image)) squares = start();
    walk.apply(direction, image);
    const std::vector<double> steps = ratios(squares, over_free_rows([&](Index row, double degree, double* sums) {
#pragma omp simd
                                               for (Index c = 0; c < classes; ++c)
                                                 sums[c] +=
                                                     degree * direction(row, c) * (direction(row, c) - image(row, c));
                                             }));
    const std::vector<double> before = squares;
    squares = over_free_rows([&](Index row, double degree, double* sums) {
#pragma omp simd
      for (Index c = 0; c < classes; ++c) {
        scores(row, c) += steps[c] * direction(row, c);
        residual(row, c) -= steps[c] * (direction(row, c) - image(row, c));
        sums[c] += degree * residual(row, c) * residual(row, c);
      }
    });
    const std::vector<double> carried = ratios(squares, before);
    parallel_for(walk.rows(), [&](Index row, int thread) {
      if (seeds.degree(row) > 0) return;
      double size = 0;
      double change = 0;
#pragma omp simd reduction(+ : size, change)
      for (Index c = 0; c < classes; ++c) {
        direction(row, c) = residual(row, c) + (carried[c] * direction(row, c));
        size += std::abs(scores(row, c));
        change += std::abs(residual(row, c));
      }
      rounds.observe(size, change, thread);
    });
  } while (rounds.next(true));
  // Unlike averaging, conjugate gradients may undershoot zero.
  for (double& score : scores.flat()) score = std::max(0.0, score);
  return converted<float>(scores);
}

}  // namespace

Matrix<float> propagate(const Comm& comm, const PropagationSpec& spec, const Dataset& dataset) {
  const Index classes = std::ssize(dataset.labels.classes);
  const SparseRows seeds = training_labels(dataset);
  if (comm.sum(seeds.entries()) == 0) fail("no training node has a label; give rows of id and label with --labels");
  Transition walk(comm, dataset);
  Rounds rounds(comm, spec);
  Matrix<float> scores =
      spec.spreads ? spread(walk, seeds, classes, spec.alpha, rounds) : harmonic(walk, seeds, classes, rounds);
  scores.resize(walk.rows(), classes);
  const std::vector<float> ones(classes, 1);
  parallel_for(scores.rows, [&](Index row, int /*thread*/) {
    const float sum = kernel::dot(scores.row(row), ones);
    kernel::scale(scores.row(row), sum > kFaintest ? 1 / sum : 0, scores.row(row));
  });
  return scores;
}

}  // namespace krein::solve
