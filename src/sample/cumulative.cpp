#include "sample/cumulative.hpp"

#include <numeric>

namespace krein {

Cumulative::Cumulative(std::span<const double> weights) : starts_(weights.size() + 1, 0), guide_(weights.size(), 0) {
  std::partial_sum(weights.begin(), weights.end(), starts_.begin() + 1);
  if (total() <= 0) return;
  cells_per_unit_ = static_cast<double>(guide_.size()) / total();
  Index cell = 0;
  for (Index item = 0; item < std::ssize(weights); ++item) {
    if (weights[item] == 0) continue;
    last_ = item;
    for (; cell <= line().cell_of(starts_[item + 1]); ++cell) guide_[cell] = static_cast<Node>(item);
  }
}

Buffer<float> running_shares(const SparseRows& rows) {
  Buffer<float> shares(rows.values.size());
  for (Index row = 0; row < rows.rows() && !shares.empty(); ++row) {
    const double whole = rows.row_sum(row);
    double sum = 0;
    for (Index entry = rows.offsets[row]; entry < rows.offsets[row + 1]; ++entry) {
      sum += rows.values[entry];
      shares[entry] = static_cast<float>(sum / whole);
    }
  }
  return shares;
}

}  // namespace krein
