#include "sample/exclusion.hpp"

namespace krein {

void NegativeSet::assign(std::span<const Node> negatives) {
  negatives_ = negatives;
  for (Index group = 0; group < positions_.size(); ++group) filter_[positions_.key(group) % kFilterCells] = 0;
  positions_.reset(std::ssize(negatives));
  for (Index s = 0; s < std::ssize(negatives); ++s) {
    filter_[negatives[s] % kFilterCells] = 1;
    positions_.add(negatives[s], s);
  }
}

void NegativeSet::match(std::span<const Node> row, Index base, Buffer<Index>& found) {
  constexpr size_t kProbesPerSearch = 24;
  row.size() <= kProbesPerSearch* negatives_.size() ? scan(row, base, found) : search(row, base, found);
}

void NegativeSet::scan(std::span<const Node> row, Index base, Buffer<Index>& found) const {
  const auto look_up = [&](std::span<const Node> nodes) {
    for (const Node node : nodes) {
      if (filter_[node % kFilterCells] == 0) continue;
      const Index group = positions_.find(node);
      if (group != Groups::kNone) positions_.each_member(group, [&](Index s) { found.push_back(base + s); });
    }
  };
  constexpr size_t kAtOnce = 8;  // on one branch
  for (; row.size() >= kAtOnce; row = row.subspan(kAtOnce)) {
    unsigned any = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < kAtOnce; ++i) any |= filter_[row[i] % kFilterCells];
    if (any != 0) look_up(row.first(kAtOnce));
  }
  look_up(row);
}

/// The binary searches advance together, so that their cache misses overlap.
void NegativeSet::search(std::span<const Node> row, Index base, Buffer<Index>& found) {
  probes_.assign(negatives_.size(), row.data());
  for (size_t left = row.size(); left > 1; left -= left / 2) {
    for (size_t s = 0; s < probes_.size(); ++s)
      probes_[s] += (left / 2) * static_cast<size_t>(probes_[s][left / 2] <= negatives_[s]);
  }
  for (Index s = 0; s < std::ssize(probes_); ++s) {
    if (*probes_[s] == negatives_[s]) found.push_back(base + s);
  }
}

}  // namespace krein
