#include "query/id_table.hpp"

#include <string>
#include <vector>

#include "support/world.hpp"

namespace krein::test {
namespace {

/// Small and large integers, and texts that only look like them.
std::vector<std::string> mixed_ids() {
  std::vector<std::string> ids{"007", "-0", "-3", "+3", "3.0", "dog", "4000000000", "99999999999999999999"};
  for (int number = 0; number < 200; number += 2) ids.push_back(std::to_string(number));
  std::ranges::sort(ids, id_before);
  return ids;
}

Nodes nodes_of(const std::vector<std::string>& ids) {
  Nodes nodes{Partition::even(world(), std::ssize(ids))};
  for (Index node = nodes.owned().begin; node < nodes.owned().end; ++node) nodes.ids.push_back(ids[node]);
  return nodes;
}

TEST_CASE("a table of ids comes once short lists add up, and finds each id on every rank") {
  const std::vector<std::string> ids = mixed_ids();
  const Nodes nodes = nodes_of(ids);
  query::IdTables tables(world(), nodes, 0);
  const Range all{0, nodes.total()};
  CHECK(!tables.find({"dog"}, all));
  for (int i = 0; i < 20; ++i) tables.find(world().is_root() ? Ids({"dog"}) : Ids(), all);
  for (Node node = 0; node < ids.size(); ++node) CHECK(tables.find({ids[node]}, all) == Buffer<Node>{node});

  const std::vector<std::int64_t> numbers{4'000'000'000, 0};
  const auto node_of = [&](const char* id) { return static_cast<Node>(std::ranges::find(ids, id) - ids.begin()); };
  CHECK(tables.find(Ids(numbers), all) == Buffer<Node>{node_of("4000000000"), node_of("0")});
}

TEST_CASE("an id that one rank misses, or that is on another side, leaves all ranks without an answer") {
  const std::vector<std::string> ids = mixed_ids();
  const Nodes nodes = nodes_of(ids);
  query::IdTables tables(world(), nodes, 0);
  const Range side{1, nodes.total()};
  CHECK(tables.find(std::vector(ids.begin() + 1, ids.end()), side));
  for (const char* id : {"0", "7", "02", "199", "200", "100000", "cat", ""})
    CHECK(!tables.find({world().is_root() ? id : "dog"}, side));
}

}  // namespace
}  // namespace krein::test
