#include "io/read/assembly.hpp"

#include <map>

#include "core/random.hpp"
#include "support/world.hpp"

namespace krein::test {
namespace {

constexpr Index kNodes = 700;

struct Listed {
  Node row;
  Node column;
  float weight;
  double time;
};

/// With hubs, repeats, loops and a stretch of nodes that have no edge.
std::vector<Listed> random_entries(Index seed) {
  Random random(seed);
  const auto node = [&] {
    const auto drawn = static_cast<Node>(random.below(1 + random.below(kNodes / 2)));
    return drawn % 2 == 0 ? drawn : static_cast<Node>(kNodes - drawn);
  };
  std::vector<Listed> entries(4000);
  for (Listed& entry : entries)
    entry = {node(), node(), static_cast<float>(1 + random.below(4)), static_cast<double>(random.below(50))};
  return entries;
}

TEST_CASE("any number of waves gives the rows that a map of the entries does") {
  for (Index seed = 0; seed < 16; ++seed) {
    const bool mirror = seed % 2 == 0;
    const bool weighted = seed / 2 % 2 == 0;
    const bool timed = seed / 4 % 2 == 0;
    const std::vector<Listed> entries = random_entries(seed);

    struct Merged {
      std::array<float, 2> sums{};  ///< as listed, and transposed
      double latest = 0;
    };
    std::map<std::pair<Node, Node>, Merged> expected;
    std::vector<io::CooBlock> blocks(3 + world().rank());
    for (Index i = 0; i < std::ssize(entries); ++i) {
      const auto [row, column, weight, time] = entries[i];
      for (int way = 0; way < (mirror ? 2 : 1) && row != column; ++way) {
        Merged& merged = way == 0 ? expected[{row, column}] : expected[{column, row}];
        merged.sums.at(way) += weight;
        merged.latest = std::max(merged.latest, time);
      }
      if (i % world().size() != world().rank()) continue;
      io::CooBlock& block = blocks[i / 7 % blocks.size()];
      block.ends.insert(block.ends.end(), {row, column});
      if (weighted) block.weights.push_back(weight);
      if (timed) block.times.push_back(time);
    }

    for (const Index arcs_in_wave : {1, 1000, 100000}) {
      io::Assembly assembly(world(), blocks, kNodes, kNodes, {mirror, true}, arcs_in_wave);
      const Partition partition = seed < 8 ? assembly.balanced() : Partition::even(world(), kNodes);
      const SparseRows rows = assembly.build(partition);
      REQUIRE(rows.rows() == partition.owned().size());
      CHECK(assembly.counts().kept == std::ssize(expected) / (mirror ? 2 : 1));
      REQUIRE(world().sum(rows.entries()) == std::ssize(expected));
      auto wanted = expected.lower_bound({partition.owned().begin, 0});
      Index right = 0;
      for (Index row = 0; row < rows.rows(); ++row) {
        for (Index entry = rows.offsets[row]; entry < rows.offsets[row + 1]; ++entry, ++wanted) {
          const auto [forth, back] = wanted->second.sums;
          const float weight = weighted ? (forth + back) / (forth > 0 && back > 0 ? 2.0F : 1.0F) : 1;
          const bool is_right =
              wanted->first == std::pair<Node, Node>(partition.owned().begin + row, rows.columns[entry]) &&
              rows.value(entry) == weight && (!timed || assembly.ages[entry] == 49 - wanted->second.latest);
          right += is_right ? 1 : 0;
        }
      }
      CHECK(right == rows.entries());
    }
  }
}

}  // namespace
}  // namespace krein::test
