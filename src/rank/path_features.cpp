#include "rank/path_features.hpp"

#include "rank/paths.hpp"

namespace krein {
namespace {

enum PathFeature : std::uint8_t {
  kStrength = kCommonFeatures,  ///< the mean of v's edges: how heavy or recent they are
  kOwnShare,                    ///< the common neighbours' share of u's
  kShare,                       ///< and of v's
  kTwo,                         ///< the logarithms of the `PathSums`, four of each
  kClosed = kTwo + 4,
  kThree = kClosed + 4,
  kWidth = kThree + 4
};

PathGraph::Origin origin_of(const PathGraph& graph, const Anchors& anchors, Index anchor) {
  return anchors.nodes.empty() ? PathGraph::Origin{anchors.edges.row(anchor)} : graph.origin(anchors.nodes[anchor]);
}

class PlainFollower final : public PathFollower {
 public:
  explicit PlainFollower(const PathGraph& graph) : graph_(graph), counter_(graph) {}

  void follow(const Anchors& anchors, Index anchor) override {
    const PathGraph::Origin origin = origin_of(graph_, anchors, anchor);
    own_degree_ = static_cast<float>(origin.neighbors.size());
    counter_.count(origin, anchors.nodes.empty() ? std::nullopt : std::optional(anchors.nodes[anchor]));
  }

  void propose(const Proposals& proposals, Index anchor, std::vector<std::pair<float, Node>>& best) const override {
    proposals.choose(
        anchor, counter_.reached(), [sums = counter_.sums()](size_t i) { return sums[i].counted(); }, best);
  }

  void fill(std::span<const Node> nodes, View<float> features) const override {
    for (Index row = 0; row < features.rows; ++row) fill_row(nodes[row], features.row(row));
  }

 private:
  void fill_row(Node node, std::span<float> features) const {
    // Each sum is scaled so that the least that matters is about 1.
    constexpr PathSums kUnits{{1, 100, 10, 100}, {100, 100, 30, 1000}, {1000, 10, 100, 10000}};
    constexpr Index kSampledEdges = 32;
    const PathSums& sums = counter_[node];
    for (size_t k = 0; k < sums.two.size(); ++k) {
      features[kTwo + k] = rough_log(1 + (kUnits.two[k] * sums.two[k]));
      features[kClosed + k] = rough_log(1 + (kUnits.closed[k] * sums.closed[k]));
      features[kThree + k] = rough_log(1 + (kUnits.three[k] * sums.three[k]));
    }
    const auto degree = static_cast<float>(graph_.degree(node));
    features[kOwnDegree] = rough_log(1 + own_degree_);
    features[kDegree] = rough_log(1 + degree);
    features[kOwnShare] = sums.two[0] / std::max(1.0F, own_degree_);
    features[kShare] = sums.two[0] / std::max(1.0F, degree);

    const std::span<const float> strengths = graph_.origin(node).strengths;
    const auto stride = static_cast<size_t>(divide_up(std::ssize(strengths), kSampledEdges));
    float sum = 0;
    for (size_t i = 0; i < strengths.size(); i += stride) sum += strengths[i];
    features[kStrength] = strengths.empty() ? 0 : rough_log(sum * static_cast<float>(stride) / degree);
  }

  const PathGraph& graph_;
  PathCounter counter_;
  float own_degree_ = 0;
};

class PlainPaths final : public Paths {
 public:
  PlainPaths(const Comm& comm, const Dataset& dataset, double half_life) : graph_(comm, dataset, half_life) {}

  std::unique_ptr<PathFollower> follower() const override { return std::make_unique<PlainFollower>(graph_); }
  std::span<const Node> neighbors(const Anchors& anchors, Index anchor) const override {
    return origin_of(graph_, anchors, anchor).neighbors;
  }
  std::span<const Node> hubs() const override { return graph_.hubs(); }

 private:
  PathGraph graph_;
};

}  // namespace

std::unique_ptr<Paths> make_plain_paths(const Comm& comm, const Dataset& dataset, double half_life) {
  return std::make_unique<PlainPaths>(comm, dataset, half_life);
}

Buffer<float> prior_of_path_features() {
  Buffer<float> prior(kWidth, 0);
  prior[kScore] = 1;
  prior[kTwo + 3] = 0.5F;
  prior[kThree] = 0.3F;
  prior[kFeatureCosine] = 0.3F;
  return prior;
}

}  // namespace krein
