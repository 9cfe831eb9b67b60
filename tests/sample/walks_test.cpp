#include <fmt/core.h>

#include <cmath>
#include <set>

#include "sample/huffman.hpp"
#include "sample/walker.hpp"
#include "support/formulas.hpp"
#include "support/graphs.hpp"
#include "support/training.hpp"
#include "support/world.hpp"

namespace krein::test {
namespace {

constexpr Index kNodes = 7;

/// It has triangles, a leaf and an isolated node. Directed, it has opposite arcs and a dead end too.
struct Graph {
  Vectors w = Vectors(kNodes, Vector(kNodes));
  Dataset dataset;

  Graph(bool directed, bool weighted) {
    std::vector<Edge> edges{{0, 1, 2}, {0, 2, 1}, {1, 2, 3}, {1, 3, 0.5}, {2, 3, 1},
                            {3, 0, 4}, {1, 4, 1}, {2, 4, 2}, {4, 6, 1}};
    if (directed) edges.insert(edges.end(), {{1, 0, 5}, {3, 1, 1}});
    for (Edge& edge : edges) {
      if (!weighted) edge.weight = 1;
      w[edge.source][edge.target] = edge.weight;
      if (!directed) w[edge.target][edge.source] = edge.weight;
    }
    dataset = make_dataset(world(), kNodes, edges, directed);
  }

  bool is_dead_end(Index node) const { return w[node] == Vector(kNodes); }

  Vector chances(Index previous, Index at, double p, double q) const {
    Vector next = w[at];
    for (Index x = 0; x < kNodes; ++x) next[x] /= x == previous ? p : (w[previous][x] > 0 ? 1 : q);
    return next;
  }
};

template <class Check>
void on_every_graph(const Check& check) {
  for (const bool directed : {false, true}) {
    for (const bool weighted : {false, true}) {
      INFO("directed ", directed, ", weighted ", weighted);
      check(Graph(directed, weighted));
    }
  }
}

TEST_CASE("second-order steps have node2vec's chances, also for extreme p and q") {
  on_every_graph([](const Graph& graph) {
    using Biases = std::vector<std::array<double, 2>>;
    for (const auto& biases : Biases{
             {1, 1}, {0.25, 0.25}, {4, 1}, {0.2, 3}, {50, 100}, {1e9, 1e9}, {1e-9, 1e-9}, {1e9, 1e-9}, {1e-9, 1e9}}) {
      const double p = biases[0];
      const double q = biases[1];
      const Walker walker(world(), graph.dataset, p, q);
      Random random(world().rank());
      for (Node previous = 0; previous < kNodes; ++previous) {
        for (Node at = 0; at < kNodes; ++at) {
          if (graph.w[previous][at] == 0 || graph.is_dead_end(at)) continue;
          INFO(fmt::format("p {}, q {}, from {} to {}", p, q, previous, at));
          Vector counts(kNodes);
          for (int draw = 0; draw < 4000 / world().size(); ++draw) ++counts[walker.next_step(previous, at, random)];
          check_frequencies(counts, graph.chances(previous, at, p, q));
        }
      }
    }
  });
}

TEST_CASE("a hub steps to the one node that the biases favour, however little of its weight leads there") {
  std::vector<Edge> edges{{0, 1}, {1, 2}};
  for (Node leaf = 3; leaf < 500; ++leaf) edges.push_back({0, leaf});
  edges.push_back({0, 2});
  const Dataset dataset = make_dataset(world(), 500, edges);
  const Walker walker(world(), dataset, 1e9, 1e9);
  Random random(1);
  for (int draw = 0; draw < 50; ++draw) CHECK(walker.next_step(1, 0, random) == 2);
}

/// Whether a position is paired with its walk's nodes at a distance of one, by 2/6, and of two, by 1/6.
template <class Begins>
bool has_window(const Block& block, Index at, const Begins& begins) {
  Vector weights(kNodes);
  for (Index d = 1; d <= 2 && !begins(at - d + 1); ++d)
    weights[block.anchors[at - d]] += static_cast<double>(3 - d) / 6;
  for (Index d = 1; d <= 2 && !begins(at + d); ++d) weights[block.anchors[at + d]] += static_cast<double>(3 - d) / 6;
  for (Index pair = block.observed.offsets[at]; pair < block.observed.offsets[at + 1]; ++pair) {
    weights[block.others[block.observed.columns[pair]]] -= block.weights[pair];
  }
  return std::ranges::all_of(weights, [](double left) { return std::abs(left) < 1e-6; });
}

TEST_CASE(
    "the ranks' walks start evenly, move by those chances, and pair up within the window but not past a dead end") {
  on_every_graph([](const Graph& graph) {
    const Settings settings = plain_settings("method=node2vec walk.p=0.5 walk.q=2 sample.batch=600 sample.group=4");
    const Index length = *settings.walk.length;
    const auto sampler = sampler_for(world(), settings, graph.dataset);
    Vector starts(kNodes);
    Vectors first(kNodes, Vector(kNodes));
    Vectors second(kNodes * kNodes, Vector(kNodes));
    bool pairs_are_right = true;
    Batch batch;
    for (Index step = 0; step < 4; ++step) {
      sampler->draw(step, batch);
      for (const Block& block : batch) {
        const Buffer<Node>& nodes = block.anchors;
        const auto begins = [&](Index at) { return at % length == 0 || graph.is_dead_end(nodes[at - 1]); };
        const auto negatives = negatives_of(block);
        for (Index at = 0; at < std::ssize(nodes); ++at) {
          Vector& counts =
              begins(at) ? starts
                         : (begins(at - 1) ? first[nodes[at - 1]] : second[(nodes[at - 2] * kNodes) + nodes[at - 1]]);
          ++counts[nodes[at]];
          pairs_are_right &= has_window(block, at, begins);
          pairs_are_right &= negatives[at].size() == 3;
          for (const Index other : negatives[at]) pairs_are_right &= other / length != at / length;
        }
      }
    }
    CHECK(pairs_are_right);
    for (Index at = 0; at < kNodes; ++at) {
      check_frequencies(first[at], graph.w[at]);
      for (Index previous = 0; previous < kNodes; ++previous) {
        check_frequencies(second[(previous * kNodes) + at], graph.chances(previous, at, 0.5, 2));
      }
    }
    check_frequencies(starts, Vector(kNodes, 1));
  });
}

TEST_CASE("a step's walks are the same on any number of ranks") {
  const Settings settings = plain_settings("method=node2vec walk.q=0.5 sample.batch=12");
  const auto walks_on = [&](const Comm& comm) {
    const Dataset dataset = make_dataset(comm, 50, random_edges(50, 120, 3), true);
    Batch batch;
    sampler_for(comm, settings, dataset)->draw(5, batch);
    std::vector<Node> nodes;
    for (const Block& block : batch) nodes.insert(nodes.end(), block.anchors.begin(), block.anchors.end());
    return comm.concatenate(nodes);
  };
  CHECK(walks_on(world()) == walks_on(Comm()));
}

TEST_CASE("the Huffman tree is a complete prefix code of the least mean length") {
  const std::vector<Index> counts{45, 13, 12, 16, 9, 5};  // Cormen et al.'s example, whose best code takes 224 bits
  const HuffmanTree tree(counts);
  Index bits = 0;
  double chances = 0;
  std::set<std::pair<Node, Node>> branches;
  for (Node leaf = 0; leaf < counts.size(); ++leaf) {
    double chance = 1;
    tree.each_fork(leaf, [&](Node fork, Node turn) {
      branches.emplace(fork, turn);
      bits += counts[leaf];
      const double left = 1.0 / (2 + fork);
      chance *= turn == 0 ? left : 1 - left;
    });
    chances += chance;
  }
  CHECK(bits == 224);
  CHECK(chances == doctest::Approx(1));
  CHECK(branches.size() == 10);
  CHECK(branches.rbegin()->first == 4);
}

}  // namespace
}  // namespace krein::test
