#pragma once

#include <span>

#include "core/sparse.hpp"
#include "formula/draws.hpp"

namespace krein {

/// Items laid end to end on a line, each as long as its weight. Finding the item at a position takes constant time on
/// average, through a guide table (Chen and Asau 1974). Unlike an alias table it is monotone, so evenly spread
/// positions give evenly spread items.
class Cumulative {
 public:
  Cumulative() = default;
  explicit Cumulative(std::span<const double> weights);

  double total() const { return starts_.back(); }
  double start(Index item) const { return starts_[item]; }

  formula::Line line() const { return {std::ssize(guide_), starts_.data(), guide_.data(), cells_per_unit_, last_}; }

 private:
  Buffer<double> starts_ = {0};
  Buffer<Node> guide_;
  double cells_per_unit_ = 0;
  Index last_ = 0;
};

/// For each entry, the share of its row's weight up to and including it. Empty for rows without values.
Buffer<float> running_shares(const SparseRows& rows);

}  // namespace krein
