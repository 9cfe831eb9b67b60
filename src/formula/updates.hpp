#pragma once

#include <cstdint>

#include "formula/elementary.hpp"
#include "formula/loops.hpp"

namespace krein {

/// Where the rows of a table live. A point of the hyperboloid is kept as its K space coordinates x; the time
/// coordinate is sqrt(1 + |x|^2), so no rounding can move it off the manifold.
enum class Manifold : std::uint8_t { kFlat, kHyperboloid };

/// Beyond this |x|, which is 14.5 from the origin, neighbouring floats are a visible distance apart.
inline constexpr double kMaxHyperboloidNorm = 1e6;

/// The optimizer's memory of a row that must not move.
inline constexpr float kFrozen = -1;

namespace formula {

/// A row of a table and its gradient. All that the optimizer remembers of it is one number, the size of its gradients
/// so far, which starts at 0: a table's state is then a hundredth of the table.
struct TableRow {
  Index width;
  const float* gradient;
  float* values;
  float* memory;
};

/// Row-wise Adagrad, as in PyTorch-BigGraph.
KREIN_PORTABLE void adagrad(auto loops, double rate, TableRow row) {
  *row.memory += dot(loops, row.width, row.gradient, row.gradient) / static_cast<float>(row.width);
  const float pace = static_cast<float>(rate) / (std::sqrt(*row.memory) + 1e-10F);
  loops.each(row.width, [=](Index k) { row.values[k] -= pace * row.gradient[k]; });
}

/// Follows the geodesic (Nickel and Kiela 2018) for `rate` times the gradient's norm over its running root mean
/// square. In space coordinates the metric's inverse is I + x x', so the Riemannian gradient is g + (x . g) x.
KREIN_PORTABLE void riemannian(auto loops, double rate, TableRow row) {
  constexpr double kForgetting = 0.01;
  float* x = row.values;
  const float* g = row.gradient;
  const auto [radial, square] = loops.sums(row.width, [=](Index k) {
    return Two<double>{double{x[k]} * g[k], double{g[k]} * g[k]};
  });
  const double norm = loops.sum(row.width, [=](Index k) { return double{x[k]} * x[k]; });
  const double riemannian_square = square + (radial * radial);
  if (riemannian_square < 1e-30) return;
  const double before = *row.memory;
  const double mean_square = before == 0 ? riemannian_square : before + (kForgetting * (riemannian_square - before));
  *row.memory = static_cast<float>(mean_square);

  // The step has a length l of at most 1, where these series for cosh l and sinh(l) / l are good to 1e-4.
  const double pace_square = at_most(rate * rate / mean_square, 1 / riemannian_square);
  const double l2 = pace_square * riemannian_square;
  const double cosh = 1 + (l2 * ((1.0 / 2) + (l2 * ((1.0 / 24) + (l2 * (1.0 / 709))))));
  const double along_g = -std::sqrt(pace_square) * (1 + (l2 * ((1.0 / 6) + (l2 * (1.0 / 117)))));
  const double along_x = cosh + (along_g * radial);
  const double new_norm = (along_x * ((along_x * norm) + (2 * along_g * radial))) + (along_g * along_g * square);
  const double shrink =
      new_norm > kMaxHyperboloidNorm * kMaxHyperboloidNorm ? kMaxHyperboloidNorm / std::sqrt(new_norm) : 1;
  loops.each(row.width, [=, a = static_cast<float>(shrink * along_x),
                         b = static_cast<float>(shrink * along_g)](Index k) { x[k] = (a * x[k]) + (b * g[k]); });
}

KREIN_PORTABLE void descend(auto loops, Manifold manifold, double rate, TableRow row) {
  if (*row.memory == kFrozen) return;
  manifold == Manifold::kFlat ? adagrad(loops, rate, row) : riemannian(loops, rate, row);
}

struct AdamState {
  float* mean;
  float* square;
  float* weights;
};

/// One step of Adam (Kingma and Ba 2015) with decoupled weight decay (Loshchilov and Hutter 2019).
struct AdamStep {
  float rate;    ///< with both bias corrections folded in
  float shrink;  ///< what the weights are multiplied by first

  static constexpr float kBeta1 = 0.9F;
  static constexpr float kBeta2 = 0.999F;
  static constexpr float kEpsilon = 1e-8F;

  /// Steps count from 0.
  static AdamStep at(Index step, double plain_rate, double weight_decay) {
    const auto corrected = [&](double beta) { return 1 - std::pow(beta, static_cast<double>(step + 1)); };
    return {static_cast<float>(plain_rate * std::sqrt(corrected(kBeta2)) / corrected(kBeta1)),
            static_cast<float>(1 - (plain_rate * weight_decay))};
  }

  /// The moments of a dead unit decay for ever, and denormal numbers are slow.
  KREIN_PORTABLE static float flushed(float x) { return std::abs(x) < 1e-30F ? 0 : x; }

  KREIN_PORTABLE void move(AdamState state, Index k, float gradient) const {
    const float mean = flushed((kBeta1 * state.mean[k]) + ((1 - kBeta1) * gradient));
    const float square = flushed((kBeta2 * state.square[k]) + ((1 - kBeta2) * (gradient * gradient)));
    const float weight = flushed((shrink * state.weights[k]) - (rate * (mean / (std::sqrt(square) + kEpsilon))));
    state.mean[k] = mean;
    state.square[k] = square;
    state.weights[k] = weight;
  }
};

}  // namespace formula
}  // namespace krein
