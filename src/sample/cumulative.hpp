#pragma once

#include <algorithm>
#include <span>

#include "core/sparse.hpp"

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

  /// Never an item of weight zero; the total must be positive.
  Index find(double position) const {
    Index item = guide_[cell_of(position)];
    while (item < last_ && starts_[item + 1] <= position) ++item;
    return item;
  }

  /// How far into the item the position lies, in [0, 1].
  double fraction(Index item, double position) const {
    return (position - starts_[item]) / (starts_[item + 1] - starts_[item]);
  }

 private:
  Index cell_of(double position) const {
    return std::clamp<Index>(static_cast<Index>(position * cells_per_unit_), 0, std::ssize(guide_) - 1);
  }

  Buffer<double> starts_ = {0};
  Buffer<Node> guide_;
  double cells_per_unit_ = 0;
  Index last_ = 0;
};

/// For each entry, the share of its row's weight up to and including it. Empty for rows without values.
Buffer<float> running_shares(const SparseRows& rows);

/// The entry that lies this fraction of the way through a row.
inline Index entry_at(Range row, std::span<const float> shares, double fraction) {
  if (shares.empty())
    return std::min(row.begin + static_cast<Index>(fraction * static_cast<double>(row.size())), row.end - 1);
  return std::upper_bound(shares.begin() + row.begin, shares.begin() + row.end - 1, fraction) - shares.begin();
}

}  // namespace krein
