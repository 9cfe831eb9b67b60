#pragma once

#include <cmath>

#include "comm/route.hpp"
#include "core/random.hpp"
#include "graph/dataset.hpp"
#include "sample/cumulative.hpp"

namespace krein {

/// Draws training nodes from all ranks, in proportion to their degree to a power. The nodes of all ranks lie on one
/// line; a draw is a position on it, which the rank that owns that stretch turns into a node.
class NegativeSampler {
 public:
  NegativeSampler(const Comm& comm, const Dataset& dataset, double power);

  /// A position among the nodes that `anchor` may link to.
  double position(Index anchor, Random& random) const {
    const auto [from, to] = stretch(anchor >= first_target_ ? 0 : 1);
    return std::min(from + (random.uniform() * (to - from)), std::nextafter(to, from));
  }

  /// Collective.
  void resolve(std::span<const double> positions, std::span<Node> nodes);

  /// The chance that a draw from its side is this owned node.
  double probability(Index row) const;

 private:
  /// Side 0 is the whole line unless the graph is bipartite.
  std::pair<double, double> stretch(int side) const {
    return side == 0 ? std::pair{0.0, border_} : std::pair{border_, rank_starts_.back()};
  }

  Comm comm_;
  Range owned_;
  Index first_target_;
  Cumulative own_;
  std::vector<double> rank_starts_;
  double border_ = 0;
  bool is_uniform_ = false;  ///< every node has length 1, so that no rank need be asked

  Route route_;
  Buffer<double> asked_;
  Buffer<Node> answers_;
  Buffer<Node> replies_;
};

}  // namespace krein
