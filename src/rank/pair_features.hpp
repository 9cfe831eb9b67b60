#pragma once

#include <algorithm>
#include <bit>
#include <memory>
#include <vector>

#include "graph/dataset.hpp"

// What a ranker learns from paths, whether their edges are all alike or have relations.
namespace krein {

/// The first numbers that a ranker knows about a pair (u, v); each kind of `Paths` adds its own. Stored rankers depend
/// on their order. Under a relation, u's neighbours are its tails.
enum PairFeature : std::uint8_t {
  kScore,          ///< of the vectors
  kFirstScore,     ///< the first tower's part of that
  kCosine,         ///< of their vectors in the last tower
  kNearest,        ///< the largest such cosine of v and a neighbour of u
  kNear,           ///< a soft maximum of those
  kMeanNear,       ///< their mean
  kFeatureCosine,  ///< the cosine of their features, under TF-IDF if they are sparse
  kOwnDegree,      ///< its logarithm
  kDegree,         ///< v's
  kCommonFeatures,
  kReverseScore = kCommonFeatures,  ///< under a relation: of v for u, under its inverse
};

/// This rank's nodes that are asked about: some of the graph's, or new ones.
struct Anchors {
  View<const float> vectors{};  ///< as sources
  Buffer<Node> nodes{};         ///< none if they are new, and then they have these two:
  SparseRows edges{};
  Features features{};           ///< as the model scales them, if it has any
  Buffer<Relation> relations{};  ///< for each, if the graph has any
};

/// Which nodes may join an anchor's list because short paths lead to them, or because they are hubs.
struct Proposals {
  Index count = 0;
  const std::vector<bool>* allowed = nullptr;  ///< for every node
  const SparseRows* excluded = nullptr;        ///< a row for each anchor, ascending

  bool admit(Index anchor, Node node) const {
    return count > 0 && (*allowed)[node] && !holds(excluded->row(anchor), node);
  }

  /// The `reached` nodes that are admitted, with the highest `worth(position)`: ties go by a hash.
  template <class Worth>
  void choose(Index anchor, std::span<const Node> reached, const Worth& worth,
              std::vector<std::pair<float, Node>>& best) const {
    best.clear();
    if (count == 0) return;
    const auto keep_best = [&] {
      const auto end = best.begin() + std::min(count, std::ssize(best));
      if (end != best.end()) std::ranges::nth_element(best, end - 1, std::greater());
      best.erase(end, best.end());
    };
    float threshold = 0;
    for (size_t i = 0; i < reached.size(); ++i) {
      const float value = worth(i) * (1 + (static_cast<float>(reached[i] * 0x9E3779B1U >> 22U) * 0x1p-23F));
      if (value < threshold || !admit(anchor, reached[i])) continue;
      best.emplace_back(value, reached[i]);
      if (std::ssize(best) < 3 * count) continue;
      keep_best();
      threshold = best.back().first;
    }
    keep_best();
  }
};

/// Follows the paths from one anchor at a time. It holds scratch memory, so each thread has its own.
class PathFollower {
 public:
  virtual ~PathFollower() = default;

  virtual void follow(const Anchors& anchors, Index anchor) = 0;

  // These are about the last anchor.

  /// The nodes that paths alone would rank first, with their worth.
  virtual void propose(const Proposals& proposals, Index anchor, std::vector<std::pair<float, Node>>& best) const = 0;

  /// Writes the pair features from `kOwnDegree` on into a row for each node.
  virtual void fill(std::span<const Node> nodes, View<float> features) const = 0;
};

/// A whole graph, as followers see it.
class Paths {
 public:
  virtual ~Paths() = default;

  /// To be called before following the paths of anchors with these relations.
  virtual void prepare(std::span<const Relation> /*relations*/) const {}

  virtual std::unique_ptr<PathFollower> follower() const = 0;
  virtual std::span<const Node> neighbors(const Anchors& anchors, Index anchor) const = 0;

  /// Nodes that are worth proposing to anyone.
  virtual std::span<const Node> hubs() const { return {}; }
};

/// The base-2 logarithm, exact at powers of two and straight between them.
inline float rough_log(float x) {
  return static_cast<float>(std::bit_cast<std::int32_t>(x) - std::bit_cast<std::int32_t>(1.0F)) * 0x1p-23F;
}

}  // namespace krein
