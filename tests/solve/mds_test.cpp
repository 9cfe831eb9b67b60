#include "solve/distances.hpp"
#include "solve/reference.hpp"

namespace krein::test {
namespace {

Matrix<double> distances_between(View<const float> points) {
  Matrix<double> distances(points.rows, points.rows);
  for (Index i = 0; i < points.rows; ++i) {
    for (Index j = 0; j < points.rows; ++j) {
      for (Index k = 0; k < points.cols; ++k)
        distances(i, j) = std::hypot(distances(i, j), points(i, k) - points(j, k));
    }
  }
  return distances;
}

TEST_CASE("distances to landmarks are those of shortest paths") {
  const Graph sparse{50, random_edges(50, 55, 1)};
  std::vector<Node> landmarks(37);
  std::iota(landmarks.begin(), landmarks.end(), 5);
  for (const Graph& graph : {sparse, with_weights(sparse), with_weights({50, sparse.edges, true})}) {
    Matrix<float> found = gathered(world(), solve::landmark_distances(world(), graph.on(world()), landmarks));
    Matrix<double> expected = floyd_warshall(graph);
    std::ranges::replace(found.flat(), INFINITY, -1.0F);
    std::ranges::replace(expected.flat(), double{INFINITY}, -1.0);
    CHECK(largest_difference(found, expected.columns({5, 42})) < 1e-4);
  }
}

TEST_CASE("mds recovers a grid up to rotation, exactly and by landmarks") {
  Matrix<float> grid(48, 2);
  for (int i = 0; i < 48; ++i) {
    grid(i, 0) = static_cast<float>(i % 8);
    grid(i, 1) = std::floor(static_cast<float>(i) / 8);
  }
  const Matrix<double> expected = distances_between(grid);
  Graph graph{48};
  for (Node i = 0; i < 48; ++i) {
    for (Node j = 0; j < i; ++j) graph.edges.push_back({i, j, static_cast<float>(1 / expected(i, j))});
  }
  for (const char* landmarks : {"solve.rank=48", "solve.rank=20"}) {
    const solve::Solution solution = solved(solve::mds, graph, {"model.dim=2", "solve.tolerance=1e-12", landmarks});
    CHECK(largest_difference(distances_between(solution.vectors), expected) < 1e-3);
  }
}

TEST_CASE("a node that reaches no landmark lies nearest to its neighbour") {
  Graph graph = path(100);
  for (; graph.nodes < 160; graph.nodes += 2)
    graph.edges.push_back({static_cast<Node>(graph.nodes), static_cast<Node>(graph.nodes + 1)});
  const Matrix<double> distances =
      distances_between(solved(solve::mds, graph, {"model.dim=8", "solve.rank=12"}, INFINITY).vectors);
  for (Index node = 100; node < 160; ++node) {
    CAPTURE(node);
    CHECK(std::ranges::count_if(distances.row(node), [&](double d) { return d <= distances(node, node ^ 1); }) == 2);
  }
}

TEST_CASE("the stress never rises, and is what mds reports") {
  for (const Graph& graph : {tree(70, 3), with_weights({70, random_edges(70, 100, 2)})}) {
    const solve::Solution solution =
        solved(solve::mds, graph, {"model.dim=2", "solve.tolerance=0", "solve.iterations=30"}, 0.02);
    for (size_t i = 1; i < solution.stress.size(); ++i) CHECK(solution.stress[i] <= solution.stress[i - 1]);
    CHECK(solution.stress.back() < 0.7 * solution.stress.front());

    Matrix<double> targets = floyd_warshall(graph);
    std::ranges::replace(targets.flat(), double{INFINITY}, -1.0);
    std::ranges::replace(targets.flat(), -1.0, double{std::ranges::max(targets.flat())});
    const Matrix<double> distances = distances_between(solution.vectors);
    double stress = 0;
    double squares = 0;
    for (size_t i = 0; i < targets.flat().size(); ++i) {
      stress += std::pow(targets.data[i] - distances.data[i], 2);
      squares += std::pow(targets.data[i], 2);
    }
    CHECK(solution.stress.back() == doctest::Approx(stress / squares));
  }
  CHECK(contains(failure_of([] { solved(solve::mds, tree(70, 3), {"solve.iterations=3"}); }), "still falls"));
}

}  // namespace
}  // namespace krein::test
