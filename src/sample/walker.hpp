#pragma once

#include "core/random.hpp"
#include "graph/replica.hpp"
#include "sample/cumulative.hpp"

namespace krein {

/// The moves of a random walk: by weight alone, or with node2vec's biases (Grover and Leskovec 2016), which weigh the
/// step back by 1/p, a step to a neighbour of the previous node by 1, and any other by 1/q.
class Walker {
 public:
  Walker(const Comm& comm, const Dataset& dataset, double p, double q);

  const Replica& graph() const { return graph_; }
  bool is_dead_end(Node node) const { return graph_.range(node).size() == 0; }

  /// Neither may be asked of a dead end.
  Node first_step(Node at, Random& random) const {
    return graph_.columns[formula::entry_at(graph_.range(at), graph_.values.empty() ? nullptr : graph_.values.data(),
                                            random.uniform())];
  }
  Node next_step(Node previous, Node at, Random& random) const {
    return back_ == 1 && away_ == 1 ? first_step(at, random) : biased_step(previous, at, random);
  }

 private:
  Node biased_step(Node previous, Node at, Random& random) const;
  Node exact_step(Node previous, Node at, Random& random) const;
  Node step_away(Node previous, Node at, double away_share, Random& random) const;

  /// The share of `at`'s weight that leads to this entry, or to this node.
  double share(Range row, Index entry) const;
  double share_to(Node at, Node target) const;

  Buffer<float> shares_;
  Replica graph_;
  bool directed_;
  double back_;
  double away_;
};

}  // namespace krein
