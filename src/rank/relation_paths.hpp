#pragma once

#include <algorithm>
#include <vector>

#include "core/random.hpp"
#include "graph/dataset.hpp"
#include "graph/replica.hpp"

namespace krein {

/// All the triples of a graph, with what is known of each `Relation`.
class TripleGraph {
 public:
  struct Facts {
    Index triples = 0;
    Index heads = 0;
    Index loops = 0;
  };

  /// The dataset stays in use. Collective.
  TripleGraph(const Comm& comm, const Dataset& dataset);

  Index relations() const { return std::ssize(facts_); }
  const Facts& facts(Relation relation) const { return facts_[relation]; }

  /// Some heads of a relation, drawn by their triples, from which its rules are to be learned.
  std::span<const Node> examples(Relation relation) const { return examples_.row(relation); }

  /// The most steps of a path: more in a sparse graph.
  int depth() const { return depth_; }

  Index degree(Node node) const { return whole_.range(node).size(); }
  std::span<const Node> tails(Node node, Relation relation) const { return tails_of(whole_, node, relation); }

  /// Calls `visit(relation, tails)` for each relation that the node has.
  template <class Visit>
  void each_relation(Node node, const Visit& visit) const {
    krein::each_relation(whole_, node, visit);
  }

 private:
  Replica whole_;
  std::vector<Facts> facts_;
  SparseRows examples_;
  int depth_;
};

/// Spreads out from a node along paths that visit no node twice. Paths of the same relations are of one *kind*. Each
/// step goes where a walker that knew the kind would most likely go, and stops after a fixed number of edges.
class PathSpreader {
 public:
  /// The tails of one relation at the end of one path.
  struct Fan {
    Index kind;
    std::span<const Node> tails;
    float chance;  ///< that the walker arrives at any one of them
    Index from;
    bool goes_on;
  };

  /// What `extend` says of a longer kind.
  struct Extension {
    Index kind = -1;  ///< -1 if it is of no use
    bool goes_on = false;
  };

  explicit PathSpreader(const TripleGraph& graph) : graph_(graph) {}

  /// Kind 0 is the empty path, and `extend(kind, relation)` names the others. Calls `arrive(steps, fan, tail)` for the
  /// end of each path.
  template <class Extend, class Arrive>
  void spread(Node origin, const Extend& extend, const Arrive& arrive) {
    stops_.assign(1, {origin, 1, 0, -1});
    for (Index steps = 1, first = 0; steps <= graph_.depth() && first < std::ssize(stops_); ++steps) {
      keep_likeliest_stops(first);
      fans_.clear();
      for (; first < std::ssize(stops_); ++first) {
        graph_.each_relation(stops_[first].node, [&, from = stops_[first]](Relation relation,
                                                                           std::span<const Node> tails) {
          const Extension next = extend(from.kind, relation);
          if (next.kind >= 0)
            fans_.push_back({next.kind, tails, from.chance / static_cast<float>(tails.size()), first, next.goes_on});
        });
      }
      keep_likeliest_fans();
      for (const Fan& fan : fans_) {
        for (const Node tail : fan.tails) {
          if (has_passed(fan.from, tail)) continue;
          arrive(steps, fan, tail);
          if (fan.goes_on && steps < graph_.depth()) stops_.push_back({tail, fan.chance, fan.kind, fan.from});
        }
      }
    }
  }

 private:
  struct Stop {
    Node node;
    float chance;
    Index kind;
    Index before;
  };

  bool has_passed(Index stop, Node node) const {
    while (stop >= 0 && stops_[stop].node != node) stop = stops_[stop].before;
    return stop >= 0;
  }
  void keep_likeliest_stops(Index first);
  void keep_likeliest_fans();

  const TripleGraph& graph_;
  std::vector<Stop> stops_;
  std::vector<Fan> fans_;
  std::vector<Fan> sorted_;
};

}  // namespace krein
