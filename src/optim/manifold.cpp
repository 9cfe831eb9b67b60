#include "optim/manifold.hpp"

#include <cmath>

#include "kernel/vector.hpp"

namespace krein {
namespace {

/// Row-wise Adagrad, as in PyTorch-BigGraph.
void adagrad(const Update& update, std::span<float> gradient, float& memory, std::span<float> row) {
  if (update.weight_decay > 0) kernel::blend(gradient, 1, gradient, static_cast<float>(update.weight_decay), row);
  memory += kernel::dot(gradient, gradient) / static_cast<float>(row.size());
  kernel::blend(row, 1, row, -static_cast<float>(update.rate) / (std::sqrt(memory) + 1e-10F), gradient);
}

/// Follows the geodesic (Nickel and Kiela 2018) for `rate` times the gradient's norm over its running root mean
/// square. In space coordinates the metric's inverse is I + x x', so the Riemannian gradient is g + (x . g) x.
void riemannian(const Update& update, std::span<const float> gradient, float& memory, std::span<float> row) {
  constexpr double kForgetting = 0.01;
  double radial = 0;
  double square = 0;
  for (size_t k = 0; k < row.size(); ++k) {
    radial += double{row[k]} * gradient[k];
    square += double{gradient[k]} * gradient[k];
  }
  square += radial * radial;
  if (square < 1e-30) return;
  const double mean_square = memory == 0 ? square : memory + (kForgetting * (square - memory));
  memory = static_cast<float>(mean_square);

  const double growth = std::exp(std::min(update.rate * std::sqrt(square / mean_square), 1.0));
  const double along_gradient = -(growth - (1 / growth)) / (2 * std::sqrt(square));
  const double along_row = ((growth + (1 / growth)) / 2) + (along_gradient * radial);
  double norm = 0;
  for (size_t k = 0; k < row.size(); ++k) {
    row[k] = static_cast<float>((along_row * row[k]) + (along_gradient * gradient[k]));
    norm += double{row[k]} * row[k];
  }
  if (norm > kMaxHyperboloidNorm * kMaxHyperboloidNorm)
    kernel::scale(row, static_cast<float>(kMaxHyperboloidNorm / std::sqrt(norm)), row);
}

}  // namespace

void update_row(Manifold manifold, const Update& update, std::span<float> gradient, float& memory,
                std::span<float> row) {
  if (memory == kFrozen) return;
  manifold == Manifold::kFlat ? adagrad(update, gradient, memory, row) : riemannian(update, gradient, memory, row);
}

}  // namespace krein
