#include "graph/placement.hpp"

#include "graph/communities.hpp"
#include "support/graphs.hpp"
#include "support/world.hpp"

namespace krein::test {
namespace {

constexpr Index kNodes = 1200;

/// Communities in no order, with weights, and a hub that is linked to a third of the nodes.
std::vector<Edge> hidden_communities(Index seed) {
  std::vector<Edge> edges = random_edges(kNodes - 1, 6000, seed, 12);
  for (Node node = 0; node + 1 < kNodes; node += 3) edges.push_back({kNodes - 1, node});
  for (Edge& edge : edges) edge.weight = static_cast<float>(1 + (edge.source % 5));
  return shuffled_nodes(edges, kNodes);
}

TEST_CASE("the order by community does not depend on the number of ranks") {
  const auto order_on = [](const Comm& comm) {
    const Dataset dataset = make_dataset(comm, kNodes, hidden_communities(1));
    return comm.concatenate(order_by_community(comm, dataset.nodes.partition, dataset.edges));
  };
  CHECK(order_on(world()) == order_on(Comm()));
}

TEST_CASE("a placement renumbers a graph so that few edges are cut and ranks are even, and rows find their way back") {
  for (const bool directed : {false, true}) {
    const std::vector<Edge> edges = hidden_communities(directed ? 2 : 3);
    const Dataset home = make_dataset(world(), kNodes, edges, directed);
    const Placement placement(world(), home);
    const Range owned = placement.partition().owned();

    Matrix<float> rows(home.nodes.owned().size(), 11);
    for (Index row = 0; row < rows.rows; ++row) {
      for (Index k = 0; k < rows.cols; ++k)
        rows(row, k) = static_cast<float>(home.nodes.owned().begin + row + (k * kNodes));
    }
    const Matrix<float> before(rows.view());
    placement.place(rows);
    REQUIRE(rows.rows == owned.size());
    const Matrix<float> origins = gathered(world(), rows.view());
    placement.bring_home(rows);
    CHECK(std::ranges::equal(rows.flat(), before.flat()));

    std::vector<Node> numbers(kNodes);
    for (Node number = 0; number < kNodes; ++number) numbers[static_cast<Node>(origins(number, 0))] = number;
    std::vector<Edge> renamed = edges;
    for (Edge& edge : renamed) edge = {numbers[edge.source], numbers[edge.target], edge.weight};
    const Dataset whole = make_dataset(Comm(), kNodes, renamed, directed);
    SparseRows expected;
    for (Index node = owned.begin; node < owned.end; ++node) expected.append_row_of(whole.edges, node);
    const SparseRows placed = placement.renumbered(home).edges;
    CHECK(
        (placed.offsets == expected.offsets && placed.columns == expected.columns && placed.values == expected.values));

    const Index cut =
        world().sum<Index>(std::ranges::count_if(placed.columns, [&](Node n) { return !owned.contains(n); }));
    CHECK(placement.cut() == doctest::Approx(static_cast<double>(cut) / static_cast<double>(whole.edges.entries())));
    CHECK(placement.cut() <= (directed ? 0.7 : 0.4) * placement.cut_at_home());
    CHECK(placed.entries() * world().size() < 1.3 * static_cast<double>(whole.edges.entries()));
  }
}

}  // namespace
}  // namespace krein::test
