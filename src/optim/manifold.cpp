#include "optim/manifold.hpp"

#include "kernel/vectorized.hpp"

namespace krein {

void update_row(Manifold manifold, const Update& update, std::span<const float> gradient, float& memory,
                std::span<float> row) {
  const formula::TableRow moved{std::ssize(row), gradient.data(), row.data(), &memory};
  kernel::vectorized(moved.width, [&](auto loops) { formula::descend(loops, manifold, update.rate, moved); });
}

}  // namespace krein
