#pragma once

#include <functional>

#include "core/parallel.hpp"
#include "eval/embedding.hpp"
#include "graph/scaling.hpp"
#include "rank/paths.hpp"

namespace krein {

/// The numbers that a ranker knows about a pair (u, v), in the order of its inputs. Stored rankers depend on it.
enum Clue : std::uint8_t {
  kScore,       ///< of the vectors
  kFirstScore,  ///< the first tower's part of that
  kCosine,      ///< of their vectors in the last tower
  kNearest,     ///< the largest such cosine of v and a neighbour of u
  kNear,        ///< a soft maximum of those
  kMeanNear,    ///< their mean
  kFeatures,    ///< the cosine of their features, under TF-IDF if they are sparse
  kOwnDegree,   ///< its logarithm
  kDegree,      ///< v's
  kStrength,    ///< the mean of v's edges: how heavy or recent they are
  kOwnShare,    ///< the common neighbours' share of u's
  kShare,       ///< and of v's
  kTwo,         ///< the logarithms of the `PathSums`, four of each
  kClosed = kTwo + 4,
  kThree = kClosed + 4,
  kClues = kThree + 4
};

/// This rank's nodes that are asked about: some of the graph's, or new ones.
struct Askers {
  View<const float> vectors;  ///< as sources
  Buffer<Node> nodes;         ///< none if they are new, and then they have these two:
  SparseRows edges;
  Features features;  ///< as the model scales them, if it has any
};

/// Which nodes may join an asker's list because short paths lead to them, or because they are hubs.
struct Proposals {
  Index count = 0;
  const std::vector<bool>* allowed = nullptr;  ///< for every node
  const SparseRows* excluded = nullptr;        ///< a row for each asker, ascending

  bool admit(Index asker, Node node) const {
    return count > 0 && (*allowed)[node] && !holds(excluded->row(asker), node);
  }
};

/// Gathers clues from a graph and its vectors. Every call is collective.
class Evidence {
 public:
  /// `tower_starts` has the first column of each tower. The dataset, with scaled features if any, and what the
  /// embedding refers to stay in use.
  Evidence(const Comm& comm, const Dataset& dataset, const Embedding& embedding, std::vector<Index> tower_starts,
           double half_life);

  const Embedding& embedding() const { return embedding_; }
  const PathGraph& graph() const { return graph_; }

  /// Takes the lists of some askers, each ascending and distinct, and a row of clues for each of their entries. An
  /// entry's value is 0 if it was listed with that value and not proposed besides, and otherwise 1.
  using Take = std::function<void(Range askers, const SparseRows& lists, Features& clues)>;

  /// For the pairs of these askers and the nodes in their rows of `listed`, which begin with the first of them, and
  /// those that paths propose. Calls `take` for a few hundred askers at a time.
  void gather(const Askers& askers, Range some, const SparseRows& listed, const Proposals& proposals,
              const Take& take) const;

 private:
  class Round;

  Comm comm_;

  Embedding embedding_;
  std::vector<Index> tower_starts_;
  PathGraph graph_;
  Scaling to_unit_;
  Features unit_features_;
};

/// The nodes that `counter` has reached and the proposals allow, with the highest `counted`: ties go by a hash.
void propose(const PathCounter& counter, const Proposals& proposals, Index asker,
             std::vector<std::pair<float, Node>>& best);

}  // namespace krein
