#include "optim/manifold.hpp"

#include <cmath>

#include "kernel/vector.hpp"

namespace krein {
namespace {

/// Row-wise Adagrad, as in PyTorch-BigGraph.
void adagrad(const Update& update, std::span<const float> gradient, float& memory, std::span<float> row) {
  memory += kernel::dot(gradient, gradient) / static_cast<float>(row.size());
  kernel::blend(row, 1, row, -static_cast<float>(update.rate) / (std::sqrt(memory) + 1e-10F), gradient);
}

/// Follows the geodesic (Nickel and Kiela 2018) for `rate` times the gradient's norm over its running root mean
/// square. In space coordinates the metric's inverse is I + x x', so the Riemannian gradient is g + (x . g) x.
void riemannian(const Update& update, std::span<const float> gradient, float& memory, std::span<float> row) {
  constexpr double kForgetting = 0.01;
  double radial = 0;
  double square = 0;
  double norm = 0;
#pragma omp simd reduction(+ : radial, square, norm)
  for (size_t k = 0; k < row.size(); ++k) {
    radial += double{row[k]} * gradient[k];
    square += double{gradient[k]} * gradient[k];
    norm += double{row[k]} * row[k];
  }
  const double riemannian_square = square + (radial * radial);
  if (riemannian_square < 1e-30) return;
  const double mean_square = memory == 0 ? riemannian_square : memory + (kForgetting * (riemannian_square - memory));
  memory = static_cast<float>(mean_square);

  // The step has a length l of at most 1, where these series for cosh l and sinh(l) / l are good to 1e-4.
  const double pace_square = std::min(update.rate * update.rate / mean_square, 1 / riemannian_square);
  const double l2 = pace_square * riemannian_square;
  const double cosh = 1 + (l2 * ((1.0 / 2) + (l2 * ((1.0 / 24) + (l2 * (1.0 / 709))))));
  double along_gradient = -std::sqrt(pace_square) * (1 + (l2 * ((1.0 / 6) + (l2 * (1.0 / 117)))));
  double along_row = cosh + (along_gradient * radial);
  const double new_norm =
      (along_row * ((along_row * norm) + (2 * along_gradient * radial))) + (along_gradient * along_gradient * square);
  if (new_norm > kMaxHyperboloidNorm * kMaxHyperboloidNorm) {
    const double shrink = kMaxHyperboloidNorm / std::sqrt(new_norm);
    along_row *= shrink;
    along_gradient *= shrink;
  }
  kernel::blend(row, static_cast<float>(along_row), row, static_cast<float>(along_gradient), gradient);
}

}  // namespace

void update_row(Manifold manifold, const Update& update, std::span<float> gradient, float& memory,
                std::span<float> row) {
  if (memory == kFrozen) return;
  manifold == Manifold::kFlat ? adagrad(update, gradient, memory, row) : riemannian(update, gradient, memory, row);
}

}  // namespace krein
