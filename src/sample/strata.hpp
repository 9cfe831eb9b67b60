#pragma once

#include <algorithm>
#include <cmath>

#include "comm/comm.hpp"
#include "sample/batch.hpp"

// What the samplers of edges and of triples share.

namespace krein {

/// Each rank draws an equal part of a batch, which its strata share by their masses. A draw's weight makes up for the
/// rounding, and for ranks of unequal mass.
class StratifiedDraws {
 public:
  struct Quota {
    Index draws;   ///< in a step
    float weight;  ///< of each
  };

  /// Collective.
  StratifiedDraws(const Comm& comm, Index batch, double own_mass)
      : own_mass_(own_mass),
        own_draws_(static_cast<double>(Range{0, batch}.piece(comm.rank(), comm.size()).size())),
        draws_per_mass_(static_cast<double>(batch) / comm.sum(own_mass)) {}

  Quota of(double mass) const {
    const Index draws = std::max<Index>(1, std::lround(own_draws_ * mass / own_mass_));
    return {draws, static_cast<float>(draws_per_mass_ * mass / static_cast<double>(draws))};
  }

 private:
  double own_mass_;
  double own_draws_;
  double draws_per_mass_;
};

/// Sizes a fresh block in which anchor i is observed with other i, and so many negatives follow those others.
inline void shape_pairs(Block& block, Index pairs, Index negatives, float weight) {
  block.anchors.resize(pairs);
  block.others.resize(pairs + negatives);
  for (Node i = 0; i < pairs; ++i) {
    block.observed.add(i, 1);
    block.observed.end_row();
  }
  block.weights.assign(pairs, weight);
  block.anchor_weights = block.weights;
  block.partners = pairs;
}

}  // namespace krein
