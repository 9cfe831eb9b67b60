#include "graph/merge.hpp"
#include "graph/split.hpp"
#include "io/load.hpp"
#include "io/lookup.hpp"
#include "support/triple_lines.hpp"

namespace krein::test {
namespace {

Lines united(Lines first, const Lines& second) {
  first.insert(second.begin(), second.end());
  return first;
}

/// Those of a graph that has only these triples, and all the nodes.
std::string edges_of(const Lines& lines, int nodes) {
  std::string ids;
  for (int node = 0; node < nodes; ++node) ids += fmt::format("n{}\n", node);
  return edges_text(load({edges_file(text_of(lines)), {"data.nodes", "nodes", ids}}, {"data.relation=none"}));
}

TEST_CASE("a split divides the triples, alike on any ranks, and leaves no trace of those held out") {
  constexpr int kNodes = 25;
  for (Index seed = 0; seed < 6; ++seed) {
    const SplitSpec spec{seed % 2 == 0 ? "edges" : "nodes", seed, 0.15, 0.25};
    const Lines all = random_lines(kNodes, 5, 400, seed);
    const Scratch scratch;
    Settings settings = settings_with({"data.edges=" + scratch.write("edges", text_of(all)).string()});
    Dataset dataset = io::load_dataset(world(), settings);
    HeldOut held = split_dataset(world(), spec, dataset);
    const Lines train = lines_of(dataset);
    const Lines valid = lines_of(dataset, held.valid);
    const Lines test = lines_of(dataset, held.test);
    CHECK(united(united(train, valid), test) == all);
    CHECK(train.size() + valid.size() + test.size() == all.size());
    CHECK((valid.size() > 30 && test.size() > 60));
    CHECK(edges_text(dataset) == edges_of(train, kNodes));
    CHECK(lines_of(dataset, merge_triples(merge_triples(dataset.triples, held.test), held.test)) ==
          united(train, test));

    Dataset alone = io::load_dataset(Comm(), settings);
    const HeldOut held_alone = split_dataset(Comm(), spec, alone);
    for (Index row = 0; row < held.test.rows(); ++row)
      CHECK(std::ranges::equal(held.test.row(row), held_alone.test.row(dataset.nodes.owned().begin + row)));

    rejoin(dataset, held);
    CHECK(lines_of(dataset) == united(train, valid));
    CHECK(edges_text(dataset) == edges_of(united(train, valid), kNodes));
  }
}

TEST_CASE("each triple draws its own lot, and each node keeps one") {
  Lines all;
  for (int pair = 0; pair < 40; ++pair) {
    for (int relation = 0; relation < 3; ++relation) all.insert(fmt::format("a{0} r{1} b{0}", pair, relation));
  }
  Dataset dataset = load({edges_file(text_of(all))});
  split_dataset(world(), {"edges", 0, 0, 1}, dataset);
  for (Index row = 0; row < dataset.triples.rows(); ++row) CHECK(dataset.triples.degree(row) == 1);
}

TEST_CASE("an undirected edge between nodes of one type is held out from both its ends") {
  Dataset dataset = load({edges_file(text_of(random_lines(20, 1, 100, 0))), types_file(20, 2)}, {"data.relation=none"});
  const HeldOut held = split_dataset(world(), {"edges", 0, 0, 0.4}, dataset);
  const Lines test = lines_of(dataset, held.test);
  CHECK(test.size() > 20);
  for (const std::string& line : test) {
    const std::vector<std::string> words = words_of(line, ' ');
    CHECK(test.contains(fmt::format("{} {} {}", words[2], words[1], words[0])) == (words[1] != "t0-t1"));
  }
}

TEST_CASE("listed triples are held out, and show their types only where a relation has no others") {
  const auto listed = [] {
    return load({edges_file("n0 p n1\nn0 q n1\nn0 p n2\n"),
                 types_file(4, 4),
                 {"split.valid_edges", "valid", "n0 p n2\nn0 p n3\n"},
                 {"split.test_edges", "test", "n0 p n3\nn1 r n2\nn0 q n1\n"}},
                {"data.relation=2"});
  };
  Dataset dataset = listed();
  HeldOut held = split_dataset(world(), {}, dataset);
  CHECK(lines_of(dataset) == Lines{"n0 p n1"});
  CHECK(lines_of(dataset, held.valid) == Lines{"n0 p n2"});
  CHECK(lines_of(dataset, held.test) == Lines{"n0 p n3", "n0 q n1", "n1 r n2"});
  CHECK(dataset.relations.tail_types == TailTypes{{1}, {0}, {1}, {0}, {2}, {1}});
  rejoin(dataset, held);
  CHECK(dataset.relations.tail_types[0] == std::vector{1, 2});

  dataset = listed();
  Buffer<Arc> pins{{0, 1}, {1, 0}, {1, 2}, {2, 1}};
  held = split_dataset(world(), {"edges", 0, 1, 1}, dataset, &pins);
  CHECK(lines_of(dataset) == Lines{"n0 p n1", "n0 q n1"});
  CHECK(lines_of(dataset, held.test) == Lines{"n0 p n3", "n1 r n2"});
}

}  // namespace
}  // namespace krein::test
