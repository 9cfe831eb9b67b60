#pragma once

#include <cmath>

#include "plan/solvers.hpp"
#include "solve/solve.hpp"
#include "support/graphs.hpp"
#include "support/world.hpp"

namespace krein::test {

struct Graph {
  Index nodes;
  std::vector<Edge> edges;
  bool directed = false;

  Dataset on(const Comm& comm) const { return make_dataset(comm, nodes, edges, directed); }

  /// A x, by a plain loop.
  template <class T>
  Matrix<double> times(const View<T>& x) const {
    Matrix<double> sums(nodes, x.cols);
    for (const auto [a, b, weight] : edges) {
      for (Index j = 0; j < x.cols; ++j) {
        sums(a, j) += double{weight} * x(b, j);
        sums(b, j) += double{weight} * x(a, j);
      }
    }
    return sums;
  }

  std::vector<double> degrees() const {
    std::vector<double> ones(nodes, 1);
    const Matrix<double> sums = times(as_column(ones));
    return {sums.data, sums.data + nodes};
  }
};

inline Graph path(Index nodes) {
  Graph graph{nodes};
  for (Node node = 1; node < nodes; ++node) graph.edges.push_back({node - 1, node});
  return graph;
}

inline Graph tree(Index nodes, Node children) {
  Graph graph{nodes};
  for (Node node = 1; node < nodes; ++node) graph.edges.push_back({(node - 1) / children, node});
  return graph;
}

inline Graph with_weights(Graph graph) {
  Random random(7);
  for (Edge& edge : graph.edges) edge.weight = std::exp(random.symmetric(2));
  return graph;
}

inline Matrix<double> floyd_warshall(const Graph& graph) {
  Matrix<double> lengths(graph.nodes, graph.nodes);
  lengths.fill(INFINITY);
  for (const auto [a, b, weight] : graph.edges) lengths(a, b) = lengths(b, a) = 1 / weight;
  for (Index via = 0; via < graph.nodes; ++via) {
    lengths(via, via) = 0;
    for (Index i = 0; i < graph.nodes; ++i) {
      for (Index j = 0; j < graph.nodes; ++j)
        lengths(i, j) = std::min(lengths(i, j), lengths(i, via) + lengths(via, j));
    }
  }
  return lengths;
}

template <class A, class B>
double largest_difference(const View<A>& a, const View<B>& b) {
  REQUIRE(a.rows == b.rows);
  REQUIRE(a.cols == b.cols);
  double largest = 0;
  for (Index i = 0; i < a.rows; ++i) {
    for (Index j = 0; j < a.cols; ++j) {
      const double difference = std::abs(double{a(i, j)} - b(i, j));
      largest = std::isnan(difference) ? INFINITY : std::max(largest, difference);
    }
  }
  return largest;
}

/// The solution on the ranks of this test, with all rows, once it is known to be within `slack` of one rank's.
template <class Method, class MakeDataset>
solve::Solution solved(Method method, const MakeDataset& make, const std::vector<std::string>& assignments,
                       double slack) {
  const solve::Spec spec = solver_spec(settings_with(assignments));
  solve::Solution solution = method(world(), spec, make(world()));
  solution.vectors = gathered(world(), solution.vectors);
  if (!world().is_alone())
    CHECK(largest_difference(solution.vectors, method(Comm(), spec, make(Comm())).vectors) < slack);
  return solution;
}

template <class Method>
solve::Solution solved(Method method, const Graph& graph, const std::vector<std::string>& assignments,
                       double slack = 1e-3) {
  return solved(
      method, [&](const Comm& comm) { return graph.on(comm); }, assignments, slack);
}

}  // namespace krein::test
