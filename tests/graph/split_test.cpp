#include "graph/split.hpp"

#include <map>

#include "plan/plan.hpp"
#include "support/graphs.hpp"
#include "support/training.hpp"
#include "support/world.hpp"

namespace krein::test {
namespace {

constexpr Index kNodes = 300;

struct Placed {
  Node source;
  Node target;
  float weight;
  Index role;

  bool operator==(const Placed&) const = default;
};

/// A split as all ranks see it together.
struct Split {
  Buffer<Placed> arcs;
  Buffer<Role> roles;

  Split(const Comm& comm, const std::vector<Edge>& edges, bool directed, const std::string& words) {
    Dataset dataset = make_dataset(comm, kNodes, edges, directed);
    const HeldOut held = split_dataset(comm, split_spec(plain_settings(words)), dataset);
    const std::array<const SparseRows*, 3> parts{&dataset.edges, &held.valid, &held.test};
    for (Index row = 0; row < dataset.edges.rows(); ++row) {
      const auto source = static_cast<Node>(dataset.nodes.owned().begin + row);
      CHECK(dataset.nodes.ids[row] == std::to_string(source));
      for (const Index role : {0, 1, 2}) {
        const SparseRows& part = *parts[role];
        for (Index entry = part.offsets[row]; entry < part.offsets[row + 1]; ++entry) {
          arcs.push_back({source, part.columns[entry], part.value(entry), role});
        }
      }
    }
    arcs = comm.concatenate(arcs);
    std::ranges::sort(arcs, {}, [](const Placed& arc) { return (arc.source * kNodes) + arc.target; });
    roles = comm.concatenate(dataset.roles);
  }

  double share(Index role) const {
    return static_cast<double>(std::ranges::count(arcs, role, &Placed::role)) / static_cast<double>(arcs.size());
  }
};

std::vector<Edge> weighted_edges(Index count) {
  std::vector<Edge> edges = random_edges(kNodes, count, 1);
  for (Edge& edge : edges) edge.weight = static_cast<float>(1 + edge.source + edge.target);
  return edges;
}

TEST_CASE("a split loses no edge or weight, and depends on the seed but not on the ranks") {
  const std::vector<Edge> edges = weighted_edges(900);
  for (const bool directed : {false, true}) {
    for (const std::string kind : {"nodes", "edges"}) {
      const std::string words = "split.valid=0.1 split.test=0.2 split.kind=" + kind;
      Split split(world(), edges, directed, words);
      const Split alone(Comm(), edges, directed, words);
      CHECK((split.arcs == alone.arcs && split.roles == alone.roles));
      CHECK((split.arcs != Split(Comm(), edges, directed, words + " seed=1").arcs));
      for (Placed& arc : split.arcs) arc.role = 0;
      CHECK((split.arcs == Split(Comm(), edges, directed, "split.kind=none").arcs));
    }
  }
}

TEST_CASE("holding out nodes takes their shares exactly, and an edge goes with its later end") {
  const Split split(world(), weighted_edges(900), true, "split.kind=nodes split.valid=0.16 split.test=0.2");
  CHECK(std::ranges::count(split.roles, Role::kValid) == 48);
  CHECK(std::ranges::count(split.roles, Role::kTest) == 60);
  CHECK(std::ranges::all_of(split.arcs, [&](const Placed& arc) {
    return arc.role == static_cast<Index>(std::max(split.roles[arc.source], split.roles[arc.target]));
  }));
}

TEST_CASE("holding out edges takes about their shares, takes opposite arcs together, and leaves no node untrained") {
  const Split dense(world(), weighted_edges(4000), false, "split.kind=edges split.valid=0.1 split.test=0.2");
  CHECK(std::abs(dense.share(1) - 0.1) < 0.02);
  CHECK(std::abs(dense.share(2) - 0.2) < 0.03);

  std::vector<Edge> edges = weighted_edges(500);
  for (size_t i = 0; i < 200; ++i) edges.push_back({edges[i].target, edges[i].source, edges[i].weight});
  for (const bool directed : {false, true}) {
    const Split split(world(), edges, directed, "split.kind=edges split.valid=0.4 split.test=0.5");
    CHECK(split.share(0) < 0.8);
    std::map<std::pair<Node, bool>, bool> is_trained;  // as a source and as a target
    std::map<std::pair<Node, Node>, Index> role_of_pair;
    Index torn_pairs = 0;
    for (const Placed& arc : split.arcs) {
      is_trained[{arc.source, false}] |= arc.role == 0;
      is_trained[{arc.target, true}] |= arc.role == 0;
      torn_pairs +=
          role_of_pair.emplace(std::minmax(arc.source, arc.target), arc.role).first->second != arc.role ? 1 : 0;
    }
    CHECK(std::ranges::all_of(is_trained, [](const auto& node) { return node.second; }));
    CHECK(torn_pairs == 0);
  }
}

TEST_CASE("hubs with neighbouring ids do not unbalance the ranks") {
  std::vector<Edge> edges;
  for (Node hub = 0; hub < 20; ++hub) {
    for (Node leaf = 20; leaf < kNodes; ++leaf) edges.push_back({hub, leaf});
  }
  Dataset dataset = make_dataset(world(), kNodes, edges, true);
  split_dataset(world(), split_spec(plain_settings("split.kind=none")), dataset);
  // Edges and nodes have an equal say, so no rank has more than twice its share of either, give or take a hub.
  CHECK(dataset.edges.entries() <= (2 * std::ssize(edges) / world().size()) + kNodes);
  CHECK(dataset.edges.rows() <= (2 * kNodes / world().size()) + 20);
}

}  // namespace
}  // namespace krein::test
