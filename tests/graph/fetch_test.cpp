#include "graph/fetch.hpp"

#include "core/random.hpp"
#include "support/world.hpp"

namespace krein::test {
namespace {

TEST_CASE("fetched rows are those of the nodes, in order, however unequal the ranks' lists") {
  constexpr Index kNodes = 50;
  constexpr Index kWidth = 700;
  const Partition partition = Partition::even(world(), kNodes);
  const auto cell = [](Index node, Index column) { return static_cast<float>((node * 1000) + column); };
  Matrix<float> own(partition.owned().size(), kWidth + 3);
  for (Index row = 0; row < own.rows; ++row) {
    for (Index column = 0; column < own.cols; ++column) own(row, column) = cell(partition.owned().begin + row, column);
  }
  // The first rank's list takes several rounds, and the second has none.
  Buffer<Node> nodes(world().is_root() ? 1500 : world().rank() - 1);
  Random random(world().rank(), Purpose::kQueries);
  for (Node& node : nodes) node = static_cast<Node>(random.below(kNodes));

  const Matrix<float> rows = fetch_rows(world(), partition, own.columns({3, own.cols}), nodes);
  CHECK(rows.rows == std::ssize(nodes));
  Index wrong = 0;
  for (Index i = 0; i < rows.rows; ++i) {
    for (Index column = 0; column < kWidth; ++column) wrong += rows(i, column) == cell(nodes[i], column + 3) ? 0 : 1;
  }
  CHECK(wrong == 0);
}

}  // namespace
}  // namespace krein::test
