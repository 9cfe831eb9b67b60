// Runs and graphs that Krein 0.1 wrote, with the answers that it gave. Never make them again: every later version must
// open them. Each run's config.yaml has its settings; `unfinished` lost its results after step 10 was saved.
#include <doctest/doctest.h>

#include <sstream>

#include "io/file.hpp"
#include "support/inputs.hpp"
#include "support/program.hpp"
#include "support/world.hpp"

namespace krein::test {
namespace {

Path fixture(const std::string& name) { return source_folder() / "tests/fixtures/format-1" / name; }

/// Word by word, with numbers equal to rounding.
void check_same(const std::string& output, const std::string& file, double tolerance = 1e-5) {
  std::istringstream now(output);
  std::istringstream then(io::read_file(fixture(file), 10000));
  std::string word;
  for (std::string old; then >> old;) {
    REQUIRE((now >> word));
    if (word != old) CHECK(std::stod(word) == doctest::Approx(std::stod(old)).epsilon(tolerance));
  }
  CHECK_FALSE((now >> word));
}

struct Stored {
  std::string name;
  Arguments arguments;  ///< that the settings of a stored run cannot stand in for
  bool takes_steps = true;
};

std::vector<Stored> stored_runs() {
  const std::string dense = fixture("features.tsv");
  const std::string sparse = fixture("features.svm");
  return {{"table"},
          {"network", {"--features", dense}},
          {"linear", {"--features", sparse}},
          {"convolution", {"--features", dense}},
          {"hyperbolic"},
          {"gaussian"},
          {"walks", {"--set", "method=node2vec", "--set", "walk.q=0.5"}},
          {"tree", {"--set", "method=deepwalk", "--set", "walk.hierarchical=true"}},
          {"supervised",
           {"--features", dense, "--labels", fixture("labels.tsv"), "--set", "loss.label_weight=0.5", "--set",
            "validate.patience=0"}},
          {"bipartite", {"--set", "data.bipartite=true", "--set", "validate.patience=0"}},
          {"eigenmaps", {"--set", "method=eigenmaps"}, false},
          {"netmf", {"--set", "method=netmf"}, false},
          {"mds", {"--set", "method=mds"}, false},
          {"lpp", {"--set", "method=lpp", "--features", sparse}, false}};
}

Arguments training(const Path& run, Arguments more = {}) {
  more.insert(more.begin(), {"train", "--edges", fixture("edges.tsv"), "--out", run, "--set", "threads=1"});
  return more;
}

std::string scores_of(const Path& run, int ranks = 0) {
  return krein_ok({"score", run, "--pairs", fixture("pairs.tsv")}, ranks).out;
}

TEST_CASE("runs of format 1 open, give the same scores, resume and extend") {
  for (const Stored& stored : stored_runs()) {
    INFO(stored.name);
    const Scratch scratch;
    const Path run = scratch / stored.name;
    std::filesystem::copy(fixture(stored.name), run, std::filesystem::copy_options::recursive);
    check_same(scores_of(run), stored.name + ".scores.tsv");
    CHECK_SAYS(krein_ok({"evaluate", run, "--json"}).out, "auc");

    Arguments arguments = training(run, stored.arguments);
    CHECK_SAYS(krein_ok(arguments).err, "finished already");
    if (!stored.takes_steps) continue;
    const Path extended = scratch / "extended";
    std::filesystem::copy(run, extended, std::filesystem::copy_options::recursive);
    std::filesystem::remove(run / "manifest.xxh128");
    CHECK_SAYS(krein_ok(arguments).err, "resuming from step 10");
    arguments = training(extended, stored.arguments);
    arguments.insert(arguments.end(), {"--set", "train.steps=30"});
    CHECK_SAYS(krein_ok(arguments).err, "resuming from step 20");
  }
}

TEST_CASE("their networks give new nodes the same neighbours") {
  for (const std::string name : {"network", "supervised", "linear", "lpp", "convolution"}) {
    INFO(name);
    const bool is_sparse = name == "linear" || name == "lpp";
    Arguments arguments{"neighbors", fixture(name), "-k",
                        "3",         "--features",  fixture(is_sparse ? "new.svm" : "new.tsv")};
    if (name == "convolution") arguments.insert(arguments.end(), {"--edges", fixture("new-edges.tsv")});
    check_same(krein_ok(arguments).out, name + ".new.tsv");
  }
}

TEST_CASE("an unfinished one ends where it would have") {
  const Scratch scratch;
  std::filesystem::copy(fixture("unfinished"), scratch / "run", std::filesystem::copy_options::recursive);
  CHECK_SAYS(krein_ok(training(scratch / "run")).err, "resuming from step 10");
  check_same(scores_of(scratch / "run", 2), "unfinished.scores.tsv", 1e-3);
}

TEST_CASE("a converted graph of format 1 is the graph of its files") {
  const Scratch scratch;
  krein_ok(training(scratch / "run", {"--features", fixture("features.tsv"), "--labels", fixture("labels.tsv"), "--set",
                                      "train.steps=5"}));
  // A run only goes on with the very same ids, edges, features and labels.
  CHECK_SAYS(krein_ok({"train", "--edges", fixture("converted.h5"), "--out", scratch / "run"}).err, "finished already");
}

}  // namespace
}  // namespace krein::test
