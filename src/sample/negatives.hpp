#pragma once

#include <cmath>

#include "comm/poll.hpp"
#include "core/random.hpp"
#include "graph/dataset.hpp"
#include "sample/cumulative.hpp"

namespace krein {

/// Draws training nodes from all ranks, in proportion to their degree to a power. The nodes of all ranks lie on one
/// line; a draw is a position on it, which the rank that owns that stretch turns into a node.
class NegativeSampler {
 public:
  NegativeSampler(const Comm& comm, const Dataset& dataset, double power);

  /// Where the nodes of one type lie.
  formula::Stretch stretch(int type) const { return {type_starts_[type], type_starts_[type + 1]}; }

  /// The part of that which is this rank's.
  formula::Stretch own_stretch(int type) const;

  formula::Line own_line() const { return own_.line(); }
  bool is_uniform() const { return is_uniform_; }

  /// Whether only `resolve` can turn a position into a node. Otherwise `node_at` does, on any thread.
  bool must_ask() const { return !is_uniform_ && !comm_.is_alone(); }
  Node node_at(double position) const {
    return static_cast<Node>(is_uniform_ ? static_cast<Index>(position)
                                         : owned_.begin + own_.line().find(position - rank_starts_[comm_.rank()]));
  }

  /// Collective.
  void resolve(std::span<const double> positions, std::span<Node> nodes);

  /// The chance that a draw from its type is this owned node.
  double probability(Index row) const;

 private:
  Comm comm_;
  Range owned_;
  NodeTypes types_;
  Cumulative own_;
  std::vector<double> rank_starts_;
  std::vector<double> type_starts_;
  bool is_uniform_ = false;  ///< every node has length 1, so that no rank need be asked

  Poll<double, Node> owners_;
};

}  // namespace krein
