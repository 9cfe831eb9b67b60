#include <numbers>

#include "kernel/gemm.hpp"
#include "solve/dense.hpp"
#include "solve/reference.hpp"

namespace krein::test {
namespace {

using solve::Solution;

Matrix<double> diagonal(const std::vector<double>& values) {
  Matrix<double> matrix(std::ssize(values), std::ssize(values));
  for (Index i = 0; i < matrix.rows; ++i) matrix(i, i) = values[i];
  return matrix;
}

/// Z'DZ = I, Z'D1 = 0 and Z'LZ = diag(eigenvalues).
void check_constraints(const Graph& graph, const Solution& solution) {
  const Matrix<double> z = solve::converted<double>(solution.vectors);
  std::vector<double> degrees = graph.degrees();
  std::vector<double> values(z.cols, 1);
  CHECK(largest_difference(solve::inner(Comm(), z, z, degrees), diagonal(values)) < 1e-5);
  CHECK(largest_difference(solve::inner(Comm(), z, as_column(degrees)), Matrix<double>(z.cols, 1)) < 1e-4);
  for (Index j = 0; j < z.cols; ++j) values[j] -= solution.eigenvalues[j];
  CHECK(largest_difference(solve::inner(Comm(), z, graph.times(z)), diagonal(values)) < 1e-5);
}

/// All the eigenvalues of L z = lambda D z, ascending, by a dense solver.
std::vector<double> all_eigenvalues(const Graph& graph) {
  const Matrix<double> adjacency = graph.times(diagonal(std::vector<double>(graph.nodes, 1)));
  std::vector<double> values = solve::rayleigh_ritz(Comm(), diagonal(graph.degrees()), adjacency).values;
  for (double& value : values) value = 1 - value;
  return values;
}

Graph two_paths_and_a_loner() {
  Graph graph{41};
  for (Node node = 2; node < 40; ++node) graph.edges.push_back({node - 2, node});
  return graph;
}

TEST_CASE("eigenmaps finds the smallest eigenvalues above zero, with their multiplicities") {
  const Graph communities{120, random_edges(120, 500, 1, 4)};
  for (const Graph& graph : {communities, with_weights(communities), Graph{120, communities.edges, true}, tree(121, 3),
                             tree(91, 9), two_paths_and_a_loner(), path(7)}) {
    CAPTURE(graph.edges.size());
    const Solution solution = solved(solve::eigenmaps, graph, {"model.dim=6"});
    check_constraints(graph, solution);
    std::vector<double> expected = all_eigenvalues(graph);
    std::erase_if(expected, [](double value) { return value < 1e-9; });
    const Matrix<double> sums = graph.times(solution.vectors);
    const std::vector<double> degrees = graph.degrees();
    for (Index j = 0; j < 6; ++j) {
      CHECK(std::abs(solution.eigenvalues[j] - expected[j]) < 1e-8);
      double squares = 0;
      for (Index i = 0; i < graph.nodes; ++i) {
        if (degrees[i] > 0)
          squares += std::pow(sums(i, j) - ((1 - expected[j]) * degrees[i] * solution.vectors(i, j)), 2) / degrees[i];
      }
      CHECK(std::sqrt(squares) < 2e-6);
    }
  }
}

TEST_CASE("eigenmaps converges where one eigenvalue repeats far past its block") {
  Graph spider{201};
  for (Node leg = 1; leg <= 100; ++leg) spider.edges.insert(spider.edges.end(), {{0, leg}, {leg, leg + 100}});
  const Solution solution = solved(solve::eigenmaps, spider, {"model.dim=3", "solve.iterations=500"});
  check_constraints(spider, solution);
  for (const double value : solution.eigenvalues) CHECK(value == doctest::Approx(1 - std::sqrt(0.5)));
}

TEST_CASE("eigenmaps of a long path are cosines") {
  const Solution solution = solved(solve::eigenmaps, path(400), {"model.dim=2", "solve.tolerance=1e-10"});
  for (Index j = 0; j < 2; ++j) {
    const double angle = std::numbers::pi * static_cast<double>(j + 1) / 399;
    CHECK(std::abs(solution.eigenvalues[j] - (1 - std::cos(angle))) < 1e-13);
    for (int i = 0; i < 400; i += 37)
      CHECK(solution.vectors(i, j) / solution.vectors(0, j) == doctest::Approx(std::cos(angle * i)));
  }
}

TEST_CASE("an isolated node lies at the origin") {
  for (const auto method : {solve::eigenmaps, solve::netmf}) {
    const Solution solution = solved(method, two_paths_and_a_loner(), {"model.dim=2"}, INFINITY);
    CHECK(largest_difference(solution.vectors.slice({40, 41}), Matrix<float>(1, 2)) == 0);
  }
}

TEST_CASE("a path too long for any polynomial takes few products, beside other components") {
  constexpr Node kLength = 6000;
  Graph graph = path(kLength);
  graph.nodes += 3;
  graph.edges.push_back({kLength, kLength + 1});
  const Solution solution = solved(solve::eigenmaps, graph, {"model.dim=3", "solve.iterations=1600"}, 1e-3);
  for (size_t k = 0; k < 3; ++k) {
    const double angle = std::numbers::pi * static_cast<double>(k + 1) / (kLength - 1);
    CHECK(solution.eigenvalues[k] / (1 - std::cos(angle)) == doctest::Approx(1).epsilon(1e-5));
  }
}

TEST_CASE("the eigenvalues of a graph of many components are its smallest above zero") {
  const Graph graph{120, random_edges(120, 90, 2)};
  std::vector<double> expected = all_eigenvalues(graph);
  std::erase_if(expected, [](double value) { return value < 1e-9; });
  const Solution solution = solved(solve::eigenmaps, graph, {"model.dim=6"});
  for (Index j = 0; j < 6; ++j) CHECK(std::abs(solution.eigenvalues[j] - expected[j]) < 1e-8);
}

TEST_CASE("in small components too, a node's best match is a few edges away") {
  Graph graph{200, random_edges(200, 800, 1, 4)};
  for (const Node size : {2, 2, 3, 3, 4, 5, 9, 30}) {
    for (Node i = 1; i < size; ++i)
      graph.edges.push_back({static_cast<Node>(graph.nodes + i - 1), static_cast<Node>(graph.nodes + i)});
    graph.nodes += size;
  }
  const Matrix<double> hops = floyd_warshall(graph);
  for (const auto method : {solve::eigenmaps, solve::netmf}) {
    const Matrix<double> z = solve::converted<double>(solved(method, graph, {"model.dim=16"}, 1e-2).vectors);
    Matrix<double> products(z.rows, z.rows);
    kernel::gemm(kernel::Factor<double>(z), kernel::transposed(z), products);
    for (Index node = 200; node < graph.nodes; ++node) {
      const auto cosine = [&](Index other) {
        return other == node ? -1 : products(node, other) / std::sqrt(products(node, node) * products(other, other));
      };
      Index best = 0;
      for (Index other = 1; other < graph.nodes; ++other) best = cosine(other) > cosine(best) ? other : best;
      CAPTURE(node);
      CHECK(hops(node, best) <= 3);
    }
  }
}

TEST_CASE("eigenmaps fails rather than return too few or unconverged vectors") {
  const auto failure = [](const Graph& graph, const std::vector<std::string>& assignments) {
    return failure_of([&] { solved(solve::eigenmaps, graph, assignments); });
  };
  CHECK(contains(failure(path(200), {"model.dim=2", "solve.iterations=5"}), "did not converge"));
  CHECK(contains(failure(path(5), {"model.dim=5"}), "at most 4"));
  CHECK(contains(failure({3, {{0, 1, -1}, {1, 2}}}, {}), "weighs -1"));
  CHECK(solved(solve::eigenmaps, path(2), {}).eigenvalues == std::vector{2.0});
}

TEST_CASE("netmf gives the leading eigenvectors of the logarithm of the walk matrix") {
  // With a window of 2 the eigenvalues of the walk matrix are (v + v^2) / 2; NetMF drops those below zero.
  Graph graph = path(60);
  for (const Edge edge : random_edges(60, 200, 3, 3)) {
    if (std::abs(static_cast<int>(edge.source - edge.target)) > 1) graph.edges.push_back(edge);
  }
  const Matrix<double> identity = diagonal(std::vector<double>(60, 1));
  const std::vector<double> degrees = graph.degrees();
  const double volume = std::reduce(degrees.begin(), degrees.end());
  const solve::Eigenpairs walk = solve::rayleigh_ritz(Comm(), diagonal(degrees), graph.times(identity));
  Matrix<double> target(60, 60);
  for (Index i = 0; i < 60; ++i) {
    for (Index j = 0; j < 60; ++j) {
      for (Index k = 0; k < 60; ++k)
        target(i, j) +=
            std::max(0.0, walk.values[k] * (1 + walk.values[k]) / 2) * walk.vectors(i, k) * walk.vectors(j, k);
      target(i, j) = std::log(std::max(1.0, volume * target(i, j)));
    }
  }

  const Solution solution = solved(solve::netmf, graph, {"model.dim=3", "walk.window=2"});
  const std::vector<double> expected = solve::rayleigh_ritz(Comm(), identity, target).values;
  const Matrix<double> z = solve::converted<double>(solution.vectors);
  const std::vector<double> leading(expected.begin(), expected.begin() + 3);
  CHECK(largest_difference(solve::inner(Comm(), z, z), diagonal(leading)) < 1e-3);
  CHECK(largest_difference(solve::product(target, z), solve::product(z, diagonal(leading))) < 1e-2);
  if (!kernel::has_bf16()) return;
  const Solution rounded = solved(solve::netmf, graph, {"model.dim=3", "walk.window=2", "train.precision=bf16"}, 0.01);
  CHECK(largest_difference(rounded.vectors, solution.vectors) < 0.02);
}

TEST_CASE("lpp meets the constraints with an affine map, even of more features than nodes") {
  const Graph graph = with_weights({60, random_edges(60, 200, 4, 3)});
  for (const auto& [dim, sparse] : {std::pair<Index, bool>{12, false}, {12, true}, {90, true}, {90, false}}) {
    const auto make = [&, width = dim, is_sparse = sparse](const Comm& comm) {
      Dataset dataset = graph.on(comm);
      add_features(dataset, width, is_sparse);
      return dataset;
    };
    const Solution solution = solved(solve::lpp, make, {"model.dim=4", "solve.rank=30"}, 1e-3);
    check_constraints(graph, solution);
    Dataset whole = graph.on(Comm());
    add_features(whole, dim, false);
    Matrix<double> mapped = solve::product(solve::converted<double>(whole.features.dense),
                                           solve::converted<double>(solution.map.slice({0, dim})));
    for (Index i = 0; i < mapped.rows; ++i)
      std::ranges::transform(mapped.row(i), solution.map.row(dim), &mapped(i, 0), std::plus());
    CHECK(largest_difference(mapped, solution.vectors) < 1e-5);
  }
}

TEST_CASE("lpp on features that span everything is eigenmaps") {
  const Graph graph = with_weights(tree(40, 2));
  const auto make = [&](const Comm& comm) {
    Dataset dataset = graph.on(comm);
    add_features(dataset, 100, true);
    return dataset;
  };
  const std::vector<double> found = solved(solve::lpp, make, {"model.dim=4", "solve.rank=50"}, 1e-3).eigenvalues;
  const std::vector<double> expected = all_eigenvalues(graph);
  for (Index j = 0; j < 4; ++j) CHECK(std::abs(found[j] - expected[j + 1]) < 1e-8);
}

}  // namespace
}  // namespace krein::test
