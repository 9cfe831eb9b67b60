#include <fmt/core.h>

#include "model/feature_encoder.hpp"
#include "run/folder.hpp"
#include "run/model.hpp"
#include "support/formulas.hpp"
#include "support/graphs.hpp"
#include "support/inputs.hpp"
#include "support/program.hpp"
#include "support/training.hpp"

namespace krein::test {
namespace {

constexpr Node kNodes = 240;

bool is_test(Node node) { return node % 5 == 0; }

/// Sparse rows. Changed, the test nodes have other features, and some that no other node has.
std::string feature_rows(bool changed) {
  std::string text;
  for (Node node = 0; node < kNodes; ++node) {
    text += changed && is_test(node)
                ? fmt::format("{} 2:50 {}:3\n", node, 40 + node)
                : fmt::format("{} {}:1 {}:{}\n", node, 1 + (node / 60), 5 + (node % 17), 1 + (node % 3));
  }
  return text;
}

Arguments train_command(const Path& out, Arguments arguments, const std::string& words) {
  arguments.insert(arguments.begin(), {"train", "--out", out});
  for (const std::string& assignment : Assignments() + "threads=1 train.steps=12 model.dim=8" + words) {
    arguments.insert(arguments.end(), {"--set", assignment});
  }
  return arguments;
}

Model trained(const Path& out, const Arguments& inputs, const std::string& words, int ranks) {
  krein_ok(train_command(out, inputs, words), ranks);
  return load_model(Comm(), RunPaths{out}.model());
}

TEST_CASE("one seed gives the same bits twice, on several ranks and threads, and another seed does not") {
  const Scratch scratch;
  const Arguments inputs{"--edges", scratch.write("edges.tsv", edge_list(random_edges(kNodes, 900, 1, 4))),
                         "--features", scratch.write("features.svm", feature_rows(false))};
  for (const std::string words :
       {"model.encoder=mlp", "model.encoder=table", "method=node2vec walk.q=2 model.encoder=table"}) {
    INFO(words);
    const Scratch runs;
    const auto outputs = [&](const char* name, const char* seed, int ranks) {
      return widened(trained(runs / name, inputs, words + " threads=2 seed=" + seed, ranks).outputs);
    };
    CHECK((outputs("first", "1", 3) == outputs("second", "1", 3)));
    CHECK((outputs("one", "1", 0) != outputs("other", "2", 0)));
  }
}

TEST_CASE("changing the test nodes' edges and features changes no trained weight") {
  const Scratch scratch;
  std::string split;
  for (Node node = 0; node < kNodes; ++node) {
    split += fmt::format("{} {}\n", node, is_test(node) ? "test" : (node % 5 == 1 ? "valid" : "train"));
  }
  const std::string words =
      "data.scaling=tfidf validate.every=2 split.file=" + scratch.write("split.tsv", split).string();
  const std::vector<Edge> edges = random_edges(kNodes, 900, 1, 4);
  std::vector<Edge> changed_edges = edges;
  std::erase_if(changed_edges, [](const Edge& edge) { return is_test(edge.source) || is_test(edge.target); });
  for (Node node = 1; node < kNodes; ++node) changed_edges.push_back({0, node});

  for (const int ranks : {0, 3}) {
    const Scratch runs;
    const auto model = [&](const char* name, bool changed) {
      return trained(runs / name,
                     {"--edges", scratch.write("edges.tsv", edge_list(changed ? changed_edges : edges)), "--features",
                      scratch.write("features.svm", feature_rows(changed))},
                     words, ranks);
    };
    const Model first = model("first", false);
    const Model second = model("second", true);
    const auto layers = [](const Model& of) {
      return dynamic_cast<const FeatureEncoder&>(*of.towers.all[0].encoder).layers();
    };
    REQUIRE(layers(first).size() == layers(second).size());
    for (size_t l = 0; l < layers(first).size(); ++l) CHECK((widened(layers(first)[l]) == widened(layers(second)[l])));
    CHECK(first.similarity->lambda == second.similarity->lambda);
    CHECK((widened(first.outputs)[2] == widened(second.outputs)[2]));
    CHECK((widened(first.outputs)[0] != widened(second.outputs)[0]));
  }
}

TEST_CASE("a stored sips model is centred on its training nodes") {
  const Scratch scratch;
  const Model model =
      trained(scratch / "run", {"--edges", scratch.write("edges.tsv", edge_list(random_edges(kNodes, 900, 1)))},
              "model.similarity=sips split.kind=none", 2);
  Vector sum(8);
  for (const Vector& row : widened(model.outputs)) std::ranges::transform(sum, row, sum.begin(), std::plus());
  for (size_t k = 0; k < 7; ++k) CHECK(std::abs(sum[k]) < 1e-4);
}

TEST_CASE("bad input under mpirun gets one message and a failure, and leaves no model") {
  const Scratch scratch;
  const std::string good = edge_list(random_edges(kNodes, 900, 1));
  const Path edges = scratch.write("edges.tsv", good);
  const Path features = scratch.write("features.svm", feature_rows(false));
  struct Mistake {
    Arguments inputs;
    std::string words;
    std::string message;
  };
  for (const Mistake& mistake : std::vector<Mistake>{
           {{"--edges", scratch / "absent.tsv"}, "", "absent.tsv"},
           {{"--edges", scratch.write("short.tsv", good + "7\n")}, "", "901"},
           {{"--edges", edges, "--features", scratch.write("nan.svm", feature_rows(false) + "240 1:nan\n")}, "", "241"},
           {{"--edges", edges}, "model.dimension=3", "model.dim"},
           {{"--edges", edges, "--features", features},
            "model.hidden=[65536,65536,65536,65536] sample.batch=1e8 sample.group=65536 sample.negatives=65536",
            "not enough memory"},
           {{"--edges", edges}, "model.encoder=mlp", "needs --features"},
           {{"--edges", edges, "--features", features},
            "loss.kind=gaussian model.hidden=[8,8,8,8] train.rate=1e6",
            "not finite"},
       }) {
    const Scratch run;
    const Outcome outcome = krein(train_command(run.path(), mistake.inputs, mistake.words), 3);
    INFO(outcome.err);
    CHECK(outcome.status != 0);
    CHECK(outcome.status < 128);
    const size_t message = outcome.err.find("krein: ");
    REQUIRE(message != std::string::npos);
    CHECK(outcome.err.rfind("krein: ") == message);
    CHECK_SAYS(outcome.err.substr(message, outcome.err.find('\n', message) - message), mistake.message);
    CHECK(!exists(RunPaths{run.path()}.embeddings()));
  }
}

}  // namespace
}  // namespace krein::test
