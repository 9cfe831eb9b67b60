#include <doctest/doctest.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <fstream>
#include <map>
#include <numeric>
#include <set>

#include "core/random.hpp"
#include "io/hdf5.hpp"
#include "support/inputs.hpp"
#include "support/program.hpp"
#include "support/rows.hpp"
#include "support/world.hpp"

namespace krein::test {
namespace {

/// People who live in towns, which lie in lands. Each is a citizen of their land, and knows some fellow townspeople.
/// Every tenth citizenship is a test triple, which only a path of two relations explains.
struct Census {
  static constexpr int kPeople = 600;
  static constexpr int kTowns = 60;
  static constexpr int kLands = 12;

  Census() {
    Random random(1);
    std::string known;
    std::string missing;
    std::string kinds;
    std::string words;
    for (int town = 0; town < kTowns; ++town) {
      known += fmt::format("town{}\tlies in\tland{}\n", town, town % kLands);
      kinds += fmt::format("town{}\ttown\n", town);
      words += fmt::format("town{} {}:1\n", town, 1 + kTowns + town);
    }
    for (int land = 0; land < kLands; ++land) {
      kinds += fmt::format("land{}\tland\n", land);
      words += fmt::format("land{} {}:1\n", land, 1 + (2 * kTowns) + land);
    }
    for (int person = 0; person < kPeople; ++person) {
      const int town = person % kTowns;
      known += fmt::format("p{}\tlives in\ttown{}\n", person, town);
      known += fmt::format("p{}\tknows\tp{}\n", person, town + (kTowns * random.below(kPeople / kTowns)));
      (random.below(10) == 0 ? missing : known) += fmt::format("p{}\tcitizen of\tland{}\n", person, town % kLands);
      kinds += fmt::format("p{}\tperson\n", person);
      words += fmt::format("p{} {}:1\n", person, 1 + town);
    }
    edges = scratch.write("triples.tsv", known);
    test = scratch.write("test.tsv", missing);
    types = scratch.write("types.tsv", kinds);
    features = scratch.write("features.svm", words);
    tested = rows_of("\n" + missing);
  }

  Path train(const std::string& name, const Arguments& more, int ranks = 0) const {
    Arguments arguments{"train", "--edges",   edges,   "--out",       scratch / name,
                        "--set", "threads=1", "--set", "model.dim=32"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    krein_ok(arguments, ranks);
    return scratch / name;
  }

  Scratch scratch;
  Path edges, test, types, features;
  std::vector<Cells> tested;
};

nlohmann::json evaluated(const Path& run, const Path& triples, const std::string& by, int ranks = 0) {
  return nlohmann::json::parse(krein_ok({"evaluate", run, "--edges", triples, "--by", by, "--json"}, ranks).out);
}

TEST_CASE("a file of triples is completed with no settings, and every query agrees on any ranks") {
  const Census census;
  const Path run = census.train("run", {}, 2);
  for (const std::string by : {"ranker", "similarity"}) {
    INFO(by);
    const nlohmann::json figures = evaluated(run, census.test, by);
    CHECK(figures["mrr"] > (by == "ranker" ? 0.5 : 0.3));
    CHECK(figures["relations"]["citizen of"]["triples"] == census.tested.size());
    CHECK(evaluated(run, census.test, by, 3)["mrr"].get<double>() ==
          doctest::Approx(figures["mrr"].get<double>()).epsilon(0.01));

    // The same figure, from the lists of both ends.
    double reciprocals = 0;
    std::map<Cells, double> listed;
    for (const bool is_tail : {false, true}) {
      std::map<std::string, double> rivals;
      const std::set<Cells> wanted(census.tested.begin(), census.tested.end());
      for (const Cells& row : rows_of(krein_ok({"neighbors", run, "--all", "--relation", "citizen of", "--side",
                                                is_tail ? "tail" : "head", "--exclude-known", "-k", "200", "--by", by},
                                               2)
                                          .out)) {
        const Cells triple{row[is_tail ? 2 : 0], "citizen of", row[is_tail ? 0 : 2]};
        wanted.contains(triple) ? reciprocals += 1 / (1 + rivals[row[0]]) : rivals[row[0]] += 1;
        if (!is_tail && wanted.contains(triple)) listed[triple] = std::stod(row[3]);
      }
    }
    CHECK(reciprocals / (2.0 * static_cast<double>(census.tested.size())) ==
          doctest::Approx(figures["mrr"].get<double>()).epsilon(0.01));

    const std::string scored = krein_ok({"score", run, "--pairs", census.test, "--by", by}, 2).out;
    CHECK(scored.starts_with("source\trelation\ttarget\tscore\n"));
    REQUIRE(rows_of(scored).size() == census.tested.size());
    for (const Cells& row : rows_of(scored))
      CHECK(std::stod(row[3]) == doctest::Approx(listed.at({row[0], row[1], row[2]})).epsilon(1e-3));
  }

  const Path strange = census.scratch.write(
      "strange.tsv",
      fmt::format("{}\tcitizen of\t{}\nnobody\tcitizen of\tland0\n", census.tested[0][0], census.tested[0][2]));
  const nlohmann::json halved = evaluated(run, strange, "ranker");
  CHECK(halved["hits10"] <= 0.5);
  CHECK(halved["relations"]["citizen of"]["triples"] == 2);

  CHECK_SAYS(krein({"neighbors", run, "p1"}).err, "name a --relation; the run has ");
  CHECK_SAYS(krein({"neighbors", run, "p1", "--relation", "likes"}).err, "the run has no relation 'likes'");
}

TEST_CASE("a method without relations reads triples as plain edges, unless their column is named") {
  const Census census;
  const Arguments walks{"--set", "method=deepwalk", "--set", "train.steps=5"};
  CHECK(rows_of(krein_ok({"neighbors", census.train("walks", walks), "p1", "-k", "3"}).out).size() == 3);
  CHECK_SAYS(krein({"train", "--edges", census.edges, "--set", "method=deepwalk", "--set", "data.relation=2", "--out",
                    census.scratch / "named"})
                 .err,
             "only method: link learns relations");
}

TEST_CASE("the mips export of a relation gives the scores of its triples, from either end") {
  const Census census;
  const Path run = census.train("run", {"--set", "model.similarity=nsd", "--set", "train.steps=20"});
  for (const char* side : {"head", "tail"}) {
    const Path path = census.scratch / fmt::format("{}.mips", side);
    krein_ok({"export", run, "--out", path, "--relation", "knows", "--side", side}, 2);
    const io::Hdf5Reader file(path);
    const Strings ids = file.read_strings("ids", {0, file.rows("ids")});
    std::map<std::string_view, Index> rows;
    for (Index row = 0; row < ids.size(); ++row) rows[ids[row]] = row;
    const Matrix<float> queries = file.read_rows<float>("query");
    const Matrix<float> keys = file.read_rows<float>("key");
    for (const Cells& row : rows_of(krein_ok({"neighbors", run, "p7", "--relation", "knows", "--side", side}).out)) {
      const std::span<const float> query = queries.row(rows.at("p7"));
      CHECK(std::inner_product(query.begin(), query.end(), &keys(rows.at(row[2]), 0), 0.0) ==
            doctest::Approx(std::stod(row[3])).epsilon(1e-3));
    }
  }
}

TEST_CASE("candidates keep to a relation's types, and an unseen node is linked by its features") {
  const Census census;
  const Path run =
      census.train("run", {"--set", "data.types=" + census.types.string(), "--features", census.features}, 2);
  const std::vector<Cells> lands =
      rows_of(krein_ok({"neighbors", run, "p5", "--relation", "citizen of", "-k", "50"}).out);
  CHECK(lands.size() == Census::kLands);
  for (const Cells& row : lands) CHECK(row[2].starts_with("land"));
  CHECK(evaluated(run, census.test, "ranker", 2)["mrr"] > 0.5);

  const Path strangers = census.scratch.write("new.svm", "ann 18:1\nbob 43:1\n");
  const std::vector<Cells> homes =
      rows_of(krein_ok({"neighbors", run, "--features", strangers, "--relation", "lives in", "-k", "1"}).out);
  REQUIRE(homes.size() == 2);
  CHECK(homes[0][2] == "town17");
  CHECK(homes[1][2] == "town42");
}

TEST_CASE("a warm start matches relations by name, and can leave all old scores as they are") {
  const Census census;
  const Path old = census.train("old", {"--set", "train.steps=50", "--set", "model.ranker=false"});
  std::ofstream(census.edges, std::ios::app) << "newcomer\tbuys\tp1\n";
  const Path fresh = census.train(
      "new", {"--set", "warm_start.from=" + old.string(), "--set", "warm_start.freeze=true", "--set", "train.steps=20"},
      2);
  CHECK(krein_ok({"score", fresh, "--pairs", census.test}).out == krein_ok({"score", old, "--pairs", census.test}).out);

  const Path seen = census.scratch.write("seen.tsv", "p0\tlives in\ttown0\n");
  CHECK_SAYS(krein({"train", "--edges",
                    census.scratch.write("few.tsv", "p1\tlives in\ttown1\np2\tlives in\ttown2\np1\tknows\tp2\n"),
                    "--set", "warm_start.from=" + old.string(), "--set", "split.test_edges=" + seen.string(), "--out",
                    census.scratch / "leaky"},
                   2)
                 .err,
             "was trained on 1 triples");
}

}  // namespace
}  // namespace krein::test
