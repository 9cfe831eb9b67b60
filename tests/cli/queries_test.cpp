#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <set>

#include "io/file.hpp"
#include "support/graphs.hpp"
#include "support/inputs.hpp"
#include "support/program.hpp"
#include "support/rows.hpp"

namespace krein::test {
namespace {

constexpr Index kNodes = 60;

std::string feature_rows(const std::string& prefix) {
  const Matrix<float> rows = random_matrix(kNodes, 3, Random(7));
  std::string text;
  for (Index i = 0; i < kNodes; ++i)
    text += fmt::format("{}{}\t{}\t{}\t{}\n", prefix, i, rows(i, 0), rows(i, 1), rows(i, 2));
  return text;
}

/// A short run that has been moved, and whose data is gone.
struct MovedRun : Scratch {
  Path run = path() / "moved";
  std::vector<Edge> edges = random_edges(kNodes, 300, 1, 3);
  std::string summary;

  explicit MovedRun(const std::string& config, bool has_features = true) {
    const Scratch data;
    Arguments arguments{"train",   data.write("run.yaml", "train.steps: 20\nmodel.dim: 6\nthreads: 1\n" + config),
                        "--edges", data.write("edges.tsv", edge_list(edges)),
                        "--out",   data / "run"};
    if (has_features) arguments.insert(arguments.end(), {"--features", data.write("features.tsv", feature_rows(""))});
    summary = krein_ok(arguments).out;
    std::filesystem::rename(data / "run", run);
  }
};

std::string refused(const Arguments& arguments, int ranks = 0) {
  const Outcome outcome = krein(arguments, ranks);
  CHECK(outcome.status == 1);
  CHECK(outcome.out.empty());
  return outcome.err;
}

TEST_CASE("queries agree with each other, and on any number of ranks") {
  const MovedRun moved("model.similarity: sips\nsplit.kind: nodes\ndata.scaling: standardize");
  const Path& run = moved.run;
  const std::string all = krein_ok({"neighbors", run, "--all", "-k", "4"}).out;
  const std::vector<Cells> rows = rows_of(all);
  REQUIRE(rows.size() == 4 * kNodes);
  CHECK(all.starts_with("source\trank\ttarget\tscore\n"));
  CHECK(krein_ok({"neighbors", run, "--all", "-k", "4"}, 3).out == all);

  const std::vector<Cells> named = rows_of(krein_ok({"neighbors", run, "59", "0", "-k", "4"}, 2).out);
  CHECK(named.at(3) == rows.back());
  CHECK(named.at(4) == rows.front());

  std::string pairs;
  std::vector<Cells> scored;
  for (const Cells& row : rows) {
    CHECK(row[0] != row[2]);
    pairs += row[0] + "," + row[2] + "\n";
    scored.push_back({row[0], row[2], row[3]});
  }
  CHECK(rows_of(krein_ok({"score", run, "--pairs", moved.write("pairs.csv", pairs)}, 3).out) == scored);

  // A new node with the features of node 0 finds what that one does, and node 0 itself.
  const Path features = moved.write("new.tsv", feature_rows("new"));
  std::vector<Cells> found = rows_of(krein_ok({"neighbors", run, "new0", "--features", features, "-k", "5"}, 2).out);
  std::erase_if(found, [](const Cells& row) { return row[2] == "0"; });
  for (size_t i = 0; i < 4; ++i) {
    CHECK(found.at(i)[2] == rows[i][2]);
    CHECK(std::stod(found.at(i)[3]) == doctest::Approx(std::stod(rows[i][3])));
  }

  krein_ok({"export", run, "--out", moved / "one.vec"});
  krein_ok({"export", run, "--out", moved / "three.vec"}, 3);
  CHECK(io::read_file(moved / "one.vec", 100000) == io::read_file(moved / "three.vec", 100000));

  CHECK_SAYS(moved.summary, krein_ok({"evaluate", run}, 3).out);
  CHECK_SAYS(moved.summary, krein_ok({"evaluate", run, "--split", "valid"}).out);
  const auto json = nlohmann::json::parse(krein_ok({"evaluate", run, "--queries", "3", "--json"}).out);
  CHECK((json["queries"] == 3 && json["sampled"] == true && json["split"] == "test" && json.contains("seconds")));

  CHECK_SAYS(refused({"neighbors", run, "0", "nobody"}, 2), "nobody");
  CHECK_SAYS(refused({"score", run, "--pairs", moved.write("bad.tsv", "1\t2\n1\t777\n")}), "777");
  CHECK_SAYS(refused({"neighbors", run, "0", "-k", "0"}), "at least 1");
  CHECK_SAYS(refused({"neighbors", run, "0", "--set", "model.dim=3"}), "model.dim");
  CHECK_SAYS(refused({"neighbors", moved.path(), "0"}), "not a run");
  CHECK_SAYS(refused({"neighbors", run, "--features", moved.write("narrow.tsv", "a\t1.5\t2\nb\t1\t3\n")}),
             "trained on 3");
  CHECK_SAYS(refused({"export", run, "--out", features}), "exists");
}

TEST_CASE("recommendations are exactly the candidates that are not yet neighbours") {
  const MovedRun moved("split.kind: edges", false);
  std::set<std::pair<Node, Node>> expected;
  std::string candidates;
  for (Node target = 0; target < kNodes; target += 2) {
    candidates += fmt::format("{}\n", target);
    for (Node source = 0; source < kNodes; ++source) {
      if (source != target) expected.emplace(source, target);
    }
  }
  for (const Edge& edge : moved.edges) {
    expected.erase({edge.source, edge.target});
    expected.erase({edge.target, edge.source});
  }
  Arguments arguments{
      "neighbors",      moved.run, "--all", "-k", "1000", "--candidates", moved.write("some.txt", candidates),
      "--exclude-known"};
  const auto rows = rows_of(krein_ok(arguments, 3).out);
  std::set<std::pair<Node, Node>> found;
  for (const Cells& row : rows) found.emplace(std::stoi(row[0]), std::stoi(row[2]));
  CHECK(found == expected);
  arguments.back() = "--exclude=" + moved.write("known.tsv", edge_list(moved.edges)).string();
  const auto alone = rows_of(krein_ok(arguments).out);
  REQUIRE(alone.size() == rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    CHECK(std::equal(rows[i].begin(), rows[i].begin() + 3, alone[i].begin()));
    // Eigen rounds the ranker's large products otherwise than the small ones' kernel does.
    CHECK(std::stod(alone[i][3]) == doctest::Approx(std::stod(rows[i][3])));
  }
  CHECK_SAYS(refused({"embed", moved.run, "--features", moved / "some.txt", "--out", moved / "new.h5"}), "table");
}

TEST_CASE("a bipartite graph answers from the other side") {
  const Scratch scratch;
  const Path run = scratch / "run";
  krein_ok({"train", "--edges", scratch.write("edges.tsv", "ann\t1\nann\tjam\n1\t1\n1\ttea\nbob\ttea\n"), "--set",
            "data.bipartite=true", "--set", "train.steps=5", "--out", run});
  const auto found = [&](Arguments arguments, int ranks = 0) {
    arguments.insert(arguments.begin(), {"neighbors", run, "--exclude-known"});
    std::set<std::string> pairs;
    for (const Cells& row : rows_of(krein_ok(arguments, ranks).out)) pairs.insert(row[0] + ">" + row[2]);
    return pairs;
  };
  CHECK(found({"--all"}, 4) == std::set<std::string>{"ann>tea", "1>jam", "bob>1", "bob>jam"});
  CHECK(found({"jam"}) == std::set<std::string>{"jam>1", "jam>bob"});
  CHECK(found({"target:1"}) == std::set<std::string>{"1>bob"});
  CHECK(found({"1", "--side", "source"}) == std::set<std::string>{"1>jam"});
  CHECK_SAYS(refused({"neighbors", run, "1"}), "both a source and a target");
  CHECK_SAYS(refused({"export", run, "--out", scratch / "out.vec"}), "both a source and a target");
  CHECK(!exists(scratch / "out.vec"));
}

}  // namespace
}  // namespace krein::test
