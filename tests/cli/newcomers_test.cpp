#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>

#include "core/random.hpp"
#include "io/file.hpp"
#include "support/graphs.hpp"
#include "support/inputs.hpp"
#include "support/program.hpp"
#include "support/rows.hpp"
#include "support/training.hpp"

namespace krein::test {
namespace {

constexpr Index kNodes = 240;

int community(const std::string& id) { return std::stoi(id) / 60; }

struct Trained : Scratch {
  Path run = path() / "run";

  Trained(const std::string& edges, const std::string& words, const std::string& features = "") {
    Arguments arguments{"train", "--edges", write("edges.tsv", edges), "--out", run};
    if (!features.empty()) arguments.insert(arguments.end(), {"--features", write("features.svm", features)});
    for (const std::string& word : Assignments() + "threads=1 model.dim=8 train.steps=200" + words)
      arguments.insert(arguments.end(), {"--set", word});
    krein_ok(arguments);
  }

  std::string neighbors(Arguments arguments, int ranks = 0) const {
    arguments.insert(arguments.begin(), {"neighbors", run, "-k", "8"});
    return krein_ok(arguments, ranks).out;
  }
};

/// The share of the answers that lie in the community that the new node's id ends with.
double share_at_home(const std::string& lists) {
  const std::vector<Cells> rows = rows_of(lists);
  REQUIRE(rows.size() == 16);
  const auto is_home = [](const Cells& row) { return community(row[2]) == row[0].back() - '0'; };
  return static_cast<double>(std::ranges::count_if(rows, is_home)) / 16;
}

std::string communities() { return edge_list(random_edges(kNodes, 2000, 1, 4)); }

constexpr std::string_view kNewEdges =
    "new1\t61\nnew1\t70\n85\tnew1\nnew1\t99\nnew3\t200\nnew3\t210\nnew3\t222\nnew3\t239\nnew1\tnew3\n";

TEST_CASE("a new node's edges alone place it in its community, under every kind of model and on any ranks") {
  for (const std::string words : {"", "model.similarity=lorentz", "method=deepwalk", "data.directed=true"}) {
    INFO(words);
    const Trained trained(communities(), words);
    const Path edges = trained.write("new.tsv", kNewEdges);
    const std::string lists = trained.neighbors({"--edges", edges, "--exclude-known"});
    CHECK(share_at_home(lists) > 0.8);
    CHECK_FALSE(contains(lists, "\t61\t"));
    CHECK(trained.neighbors({"--edges", edges, "--by", "similarity"}, 3) ==
          trained.neighbors({"--edges", edges, "--by", "similarity"}));
    CHECK(share_at_home(trained.neighbors({"--edges", edges}, 2)) > 0.8);
  }
}

TEST_CASE("with features that say little, a hybrid follows the edges") {
  std::string features;
  for (Index node = 0; node < kNodes; ++node) features += fmt::format("{} {}:1\n", node, 1 + (node % 7));
  const Trained trained(communities(), "model.hidden=8 model.dim=16", features);
  const Path fresh = trained.write("new.svm", "new1 2:1\nnew3 2:1\n");
  CHECK(share_at_home(trained.neighbors({"--features", fresh})) < 0.6);
  CHECK(share_at_home(trained.neighbors({"--features", fresh, "--edges", trained.write("new.tsv", kNewEdges)})) > 0.8);
  CHECK_SAYS(krein({"neighbors", trained.run, "--edges", trained.write("old.tsv", "1\t2\n")}).err,
             "no edge between a new node");
}

TEST_CASE("a new user gets items, and a new item users") {
  const Trained trained(communities(), "data.bipartite=true");
  CHECK(share_at_home(trained.neighbors(
            {"--edges", trained.write("users.tsv", "u1\t100\nu1\t110\nu1\t115\nu2\t160\nu2\t170\nu2\t175\n")})) > 0.8);
  CHECK(share_at_home(trained.neighbors(
            {"--edges", trained.write("items.tsv", "62\ti1\n65\ti1\n70\ti1\n122\ti2\n125\ti2\n130\ti2\n")})) > 0.8);
  CHECK_SAYS(krein({"neighbors", trained.run, "--edges", trained.write("both.tsv", "u\t100\n62\ti\n")}).err,
             "one side at a time");
}

TEST_CASE("a file of test edges is all that the finished run lacks") {
  const Scratch scratch;
  const std::vector<Edge> edges = random_edges(kNodes, 2000, 1, 4);
  const Path test = scratch.write("test.tsv", edge_list({edges.begin(), edges.begin() + 50}));
  const Trained trained(communities(), "split.test_edges=" + test.string());
  CHECK_SAYS(krein_ok({"evaluate", trained.run, "--edges", trained / "edges.tsv"}).out,
             "left out 1,950 training edges");
}

TEST_CASE("with times, the default validates on the latest edges, and recent ones count for more") {
  // Each node had one community, and has since moved to another.
  std::string edges;
  Random random(1);
  for (const Edge edge : shuffled_nodes(random_edges(kNodes, 2000, 2, 4), kNodes))
    edges += fmt::format("{}\t{}\t{}\n", edge.source, edge.target, random.below(10));
  for (const Edge edge : random_edges(kNodes, 2000, 1, 4))
    edges += fmt::format("{}\t{}\t{}\n", edge.source, edge.target, 90 + random.below(10));
  const auto share_in_new = [&](const std::string& words) {
    const std::vector<Cells> rows =
        rows_of(Trained(edges, "data.time=3 " + words).neighbors({"--all", "--exclude-known", "--by", "similarity"}));
    return std::ranges::count_if(rows, [](const Cells& row) { return community(row[0]) == community(row[2]); });
  };
  CHECK(share_in_new("") > share_in_new("sample.half_life=0"));
  const Trained trained(edges, "data.time=3 split.test=0.1");
  CHECK_SAYS(krein_ok({"evaluate", trained.run}).out, "by counting: mrr");
  CHECK_SAYS(io::read_file(trained.run / "config.yaml", 10000), "kind: time");
}

}  // namespace
}  // namespace krein::test
