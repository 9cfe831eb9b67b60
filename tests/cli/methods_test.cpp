#include <fmt/core.h>

#include "io/file.hpp"
#include "io/hdf5.hpp"
#include "solve/reference.hpp"
#include "support/program.hpp"

namespace krein::test {
namespace {

constexpr int kNodes = 90;

/// Three communities. A node's features hint at its community, and every fifth node is a test or validation node.
class Communities {
 public:
  Communities() {
    scratch.write("edges.tsv", edge_list(random_edges(kNodes, 400, 1, 3)));
    std::string features;
    std::string split;
    Random random(2);
    for (int node = 0; node < kNodes; ++node) {
      features += fmt::format("{} {}:1 {}:1\n", node, 1 + (4 * (node / 30)) + random.below(4), 13 + random.below(8));
      split += fmt::format("{}\t{}\n", node, node % 5 != 0 ? "train" : (node % 2 == 0 ? "valid" : "test"));
    }
    scratch.write("features.svm", features);
    split_file = "split.file=" + scratch.write("split.tsv", split).string();
  }

  Outcome train(const std::string& run, const Arguments& settings, int ranks = 0,
                const std::string& edges = "edges.tsv") const {
    Arguments arguments{"train", "--edges",     scratch / edges, "--features", scratch / "features.svm",
                        "--out", scratch / run, "--set",         "threads=1"};
    for (const std::string& setting : settings) arguments.insert(arguments.end(), {"--set", setting});
    return krein_ok(arguments, ranks);
  }

  Matrix<float> vectors(const Path& file) const {
    const io::Hdf5Reader reader(scratch / file);
    return reader.read_rows<float>("vectors", {0, reader.rows("vectors")});
  }

  Scratch scratch;
  std::string split_file;
};

TEST_CASE("the solved methods write a run that evaluates and answers, on any number of ranks") {
  const Communities graph;
  for (const std::string method : {"eigenmaps", "netmf", "lpp", "mds"}) {
    CAPTURE(method);
    const Arguments settings{"method=" + method, "model.dim=2", "split.kind=edges"};
    const std::string out = graph.train(method, settings).out;
    CHECK(std::stod(out.substr(out.find("test: auc") + 9)) > 70);
    CHECK(contains(krein_ok({"evaluate", graph.scratch / method}).out, "auc"));
    graph.train("on3" + method, settings, 3);
    CHECK(largest_difference(graph.vectors(method + "/embeddings.h5"),
                             graph.vectors("on3" + method + "/embeddings.h5")) < 0.05);
    const std::string nearest = krein_ok({"neighbors", graph.scratch / method, "45", "-k", "1"}, 2).out;
    CHECK(std::stoi(nearest.substr(nearest.find("\n45\t1\t") + 6)) / 30 == 1);
  }
  CHECK(io::Hdf5Reader(graph.scratch / "eigenmaps/embeddings.h5").rows("eigenvalues") == 2);
  krein_ok({"embed", graph.scratch / "lpp", "--features", graph.scratch / "features.svm", "--out",
            graph.scratch / "new.h5"});
  CHECK(largest_difference(graph.vectors("new.h5"), graph.vectors("lpp/embeddings.h5")) < 1e-5);
}

TEST_CASE("a warm start counts features from where the old run did") {
  const Communities graph;
  const std::string features = io::read_file(graph.scratch / "features.svm", 1 << 20);
  graph.scratch.write("features.svm", features + "loner 0:1\n");
  graph.train("old", {"train.steps=5", "model.hidden=[8]", "model.dim=4"});
  graph.scratch.write("features.svm", features);
  graph.train(
      "new", {"train.steps=1", "train.rate=0", "hybrid.rate=0", "warm_start.from=" + (graph.scratch / "old").string()});
  CHECK(largest_difference(graph.vectors("old/embeddings.h5").slice({0, kNodes}), graph.vectors("new/embeddings.h5")) <
        1e-5);
}

TEST_CASE("supervision predicts held-out labels and never reads them") {
  const Communities graph;
  const auto train = [&](const std::string& run, bool is_honest, const std::string& weight) {
    std::string labels;
    for (int node = 0; node < kNodes; ++node) {
      const bool lies = node % 5 == 0 && !is_honest;
      labels += lies ? fmt::format("{0}\tc0\n{0}\tc1\n", node) : fmt::format("{}\tc{}\n", node, node / 30);
    }
    const std::string file = "data.labels=" + graph.scratch.write(run + ".tsv", labels).string();
    return graph
        .train(run, {file, graph.split_file, weight, "train.steps=60", "model.hidden=[32]", "model.dim=8",
                     "train.rate=0.02"})
        .out;
  };
  const std::string out = train("honest", true, "loss.label_weight=1");
  CHECK(std::stod(out.substr(out.find("test: accuracy") + 14)) > 0.8);
  train("lying", false, "loss.label_weight=1");
  train("plain", true, "loss.label_weight=0");
  CHECK(largest_difference(graph.vectors("honest/embeddings.h5"), graph.vectors("lying/embeddings.h5")) == 0);
  CHECK(largest_difference(graph.vectors("honest/embeddings.h5"), graph.vectors("plain/embeddings.h5")) > 0.01);

  const Path one = graph.scratch.write("one.svm", "new 10:1 14:1\n");
  krein_ok({"embed", graph.scratch / "honest", "--features", one, "--out", graph.scratch / "new.h5", "--predictions",
            graph.scratch / "new.tsv"});
  CHECK(contains(io::read_file(graph.scratch / "new.tsv", 1000), "\nnew\tc2\t"));
}

TEST_CASE("a convolution never sees held-out edges, and places new nodes by theirs") {
  const Communities graph;
  const Arguments settings{"model.encoder=gcn", graph.split_file, "train.steps=20", "model.hidden=[16]", "model.dim=4"};
  graph.train("run", settings);
  std::vector<Edge> fewer = random_edges(kNodes, 400, 1, 3);
  std::erase_if(fewer, [](Edge edge) { return edge.source % 10 == 5 || edge.target % 10 == 5; });
  graph.scratch.write("fewer.tsv", edge_list(fewer));
  graph.train("fewer", settings, 0, "fewer.tsv");
  CHECK(largest_difference(graph.vectors("run/embeddings.h5"), graph.vectors("fewer/embeddings.h5")) == 0);

  // Twins have the same features and the same old neighbour; the stranger has another.
  const Path features = graph.scratch.write("new.svm", "a 1:1\nb 1:1\nc 1:1\n");
  const Path edges = graph.scratch.write("new.tsv", "a\t1\nb\t1\nc\t88\n");
  for (const int ranks : {0, 3}) {
    const std::string out = fmt::format("new{}.h5", ranks);
    krein_ok({"embed", graph.scratch / "run", "--features", features, "--edges", edges, "--out", graph.scratch / out},
             ranks);
  }
  const Matrix<float> placed = graph.vectors("new0.h5");
  CHECK(largest_difference(placed, graph.vectors("new3.h5")) < 1e-5);
  CHECK(largest_difference(placed.slice({0, 1}), placed.slice({1, 2})) < 1e-5);
  CHECK(largest_difference(placed.slice({0, 1}), placed.slice({2, 3})) > 1e-2);
  const auto nearest = [&](const std::string& id) {
    const Arguments question{"neighbors", graph.scratch / "run", id, "--features", features, "--edges", edges};
    const std::string out = krein_ok(question, 2).out;
    return out.substr(out.rfind("\t10\t"));
  };
  CHECK(nearest("a") != nearest("c"));
  const Arguments scaled_twice{"neighbors", graph.scratch / "run", "--features", graph.scratch / "run/graph.h5"};
  CHECK(contains(krein(scaled_twice).err, "holds no features"));

  krein_ok(
      {"embed", graph.scratch / "run", "--features", graph.scratch / "features.svm", "--edges",
       graph.scratch.write("known.tsv", edge_list({*std::ranges::find_if(
                                            fewer, [](Edge e) { return e.source % 5 != 0 && e.target % 5 != 0; })})),
       "--out", graph.scratch / "again.h5"});
  CHECK(largest_difference(graph.vectors("again.h5"), graph.vectors("run/embeddings.h5")) < 1e-5);
}

}  // namespace
}  // namespace krein::test
