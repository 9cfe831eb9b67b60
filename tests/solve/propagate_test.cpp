#include "solve/propagate.hpp"

#include <map>

#include "solve/reference.hpp"

namespace krein::test {
namespace {

using Seeds = std::map<Index, Node>;

/// Node 1 has a label too, but is a test node.
Matrix<float> propagated(const Graph& graph, const Seeds& seeds, const std::vector<std::string>& assignments) {
  Dataset dataset = graph.on(world());
  dataset.labels.classes = {"a", "b", "c"};
  const Range owned = dataset.nodes.owned();
  for (Index node = owned.begin; node < owned.end; ++node) {
    if (seeds.contains(node)) dataset.labels.of_node.add(seeds.at(node));
    if (node == 1) {
      dataset.labels.of_node.add(2);
      dataset.roles[node - owned.begin] = Role::kTest;
    }
    dataset.labels.of_node.end_row();
  }
  return gathered(world(), solve::propagate(world(), propagation_spec(settings_with(assignments)), dataset));
}

TEST_CASE("propagation along a path is linear, and reaches no other component") {
  Graph graph = path(300);
  graph.nodes = 303;
  graph.edges.push_back({300, 301});
  Matrix<double> expected(303, 3);
  for (int i = 0; i < 300; ++i) {
    expected(i, 0) = 1 - (i / 299.0);
    expected(i, 1) = i / 299.0;
  }
  CHECK(largest_difference(propagated(graph, {{0, 0}, {299, 1}}, {}), expected) < 1e-5);
  CHECK(contains(failure_of([&] { propagated(graph, {{0, 0}}, {"solve.iterations=20"}); }), "not converged"));
  CHECK(contains(failure_of([&] { propagated(graph, {}, {}); }), "no training node has a label"));
}

TEST_CASE("propagation along a long path takes far fewer rounds than it has edges") {
  constexpr Node kLength = 20000;
  Graph graph = path(kLength);
  graph.nodes += 3;
  graph.edges.push_back({kLength, kLength + 1});
  Matrix<double> expected(graph.nodes, 3);
  for (Node i = 0; i < kLength; ++i) {
    expected(i, 1) = std::min(1.0, i / 15000.0);
    expected(i, 0) = 1 - expected(i, 1);
  }
  CHECK(largest_difference(propagated(graph, {{0, 0}, {15000, 1}}, {"solve.iterations=310"}), expected) < 1e-6);
}

TEST_CASE("both kinds reach the fixed points of their definitions") {
  const Graph graph = with_weights({80, random_edges(80, 300, 5, 3)});
  const std::vector<double> degrees = graph.degrees();
  const Seeds seeds{{0, 0}, {7, 0}, {30, 1}, {70, 2}, {71, 1}};
  for (const bool spreading : {false, true}) {
    // Spreading's F is D^1/2 times this matrix, and rows are normalised in the end.
    Matrix<double> f(80, 3);
    for (int round = 0; round < 1500; ++round) {
      f = graph.times(f);
      for (Index i = 0; i < 80; ++i) {
        for (double& score : f.row(i)) score *= spreading ? 0.8 / degrees[i] : (seeds.contains(i) ? 0 : 1 / degrees[i]);
      }
      for (const auto& [node, label] : seeds) f(node, label) += spreading ? 0.2 / std::sqrt(degrees[node]) : 1;
    }
    for (Index i = 0; i < 80; ++i) {
      const double sum = f(i, 0) + f(i, 1) + f(i, 2);
      for (double& score : f.row(i)) score /= sum;
    }
    const std::string kind = spreading ? "propagate.kind=spreading" : "propagate.kind=propagation";
    CHECK(largest_difference(propagated(graph, seeds, {kind, "propagate.alpha=0.8"}), f) < 1e-4);
  }
}

TEST_CASE("spreading reaches nodes whose scores are far below the tolerance") {
  const Matrix<float> scores = propagated(path(100), {{0, 1}}, {"propagate.kind=spreading"});
  CHECK(scores(99, 1) == doctest::Approx(1));
}

}  // namespace
}  // namespace krein::test
