#include <fmt/core.h>

#include "support/graphs.hpp"
#include "support/inputs.hpp"
#include "support/program.hpp"
#include "support/rows.hpp"
#include "support/training.hpp"

namespace krein::test {
namespace {

struct Folder : Scratch {
  Folder() {
    std::string features;
    for (Index node = 0; node < 240; ++node) features += fmt::format("{} {}:1 {}:1\n", node, node / 60, 4 + (node % 7));
    write("edges.tsv", edge_list(random_edges(240, 1500, 1, 4)));
    write("features.svm", features);
  }

  Outcome train(const std::string& run, const std::string& words, int ranks = 0,
                const char* module = KREIN_HOST_CARD) const {
    Arguments command{"env", fmt::format("KREIN_CUDA_MODULE={}", module)};
    const Arguments program = krein_command(
        {"train", "--edges", *this / "edges.tsv", "--features", *this / "features.svm", "--out", *this / run}, ranks);
    command.insert(command.end(), program.begin(), program.end());
    for (const std::string& word :
         Assignments() +
             "threads=1 model.dim=8 train.steps=12 sample.batch=128 validate.every=4 train.precision=float" + words)
      command.push_back("--set=" + word);
    return execute(command);
  }

  double score(const std::string& run) const {
    return std::stod(
        rows_of(krein_ok({"score", *this / run, "--pairs", write("pairs.tsv", "0\t1\n")}).out).at(0).at(2));
  }
};

TEST_CASE("a run on a card, with validation, ends as on the processor and continues there") {
  const Folder folder;
  for (const auto& [encoder, ranks] : {std::pair{"table", 0}, {"mlp", 2}, {"hybrid", 0}}) {
    const std::string model = fmt::format("model.encoder={} model.ranker=false ", encoder);
    const std::string name = encoder;
    for (const auto& [first, then] : {std::pair{"cuda", "cpu"}, {"cpu", "auto"}}) {
      const Outcome outcome = folder.train(name + first, model + "device=" + first, ranks);
      INFO(outcome.err);
      REQUIRE(outcome.status == 0);
      CHECK((outcome.err.find("standing in for a card") != std::string::npos) == (first == std::string("cuda")));
      const Outcome extended = folder.train(name + first, model + "train.steps=20 device=" + then, ranks);
      CHECK_SAYS(extended.err, "step 20 of 20");
      CHECK(extended.err.find("standing in") == std::string::npos);
    }
    CHECK(folder.score(name + "cuda") == doctest::Approx(folder.score(name + "cpu")).epsilon(1e-2));
  }
}

TEST_CASE("device cuda says why it cannot run") {
  const Folder folder;
  for (const auto& [words, message] :
       {std::pair{"method=deepwalk model.encoder=table", "not on walks"},
        {"model.encoder=gcn", "not model.encoder: gcn"},
        {"model.encoder=mlp model.own_vectors=all split.kind=edges", "model.own_vectors"}}) {
    CHECK_SAYS(folder.train("run", std::string("device=cuda ") + words).err, message);
  }
  CHECK_SAYS(krein({"train", "--edges", folder / "edges.tsv", "--set=method=mds", "--set=device=cuda", "--out",
                    folder / "run"})
                 .err,
             "set device=cpu");
  const Outcome absent = folder.train("run", "device=cuda", 2, "absent.so");
  CHECK(absent.status == 1);
  CHECK_SAYS(absent.err, "KREIN_WITH_CUDA");
  CHECK(folder.train("run", "device=auto", 0, "absent.so").status == 0);
}

}  // namespace
}  // namespace krein::test
