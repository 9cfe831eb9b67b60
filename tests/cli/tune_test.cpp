#include <fmt/core.h>

#include <cmath>

#include "config/config.hpp"
#include "io/file.hpp"
#include "support/graphs.hpp"
#include "support/inputs.hpp"
#include "support/program.hpp"
#include "support/rows.hpp"

namespace krein::test {
namespace {

constexpr Index kNodes = 120;

std::string read(const Path& path) { return io::read_file(path, 100000); }

/// Three communities that the features give away, and two splits.
Arguments search_in(const Scratch& scratch) {
  std::string features;
  std::array<std::string, 2> splits;
  for (Index node = 0; node < kNodes; ++node) {
    features += fmt::format("{} {}:1\n", node, node * 3 / kNodes);
    for (Index i = 0; i < 2; ++i)
      splits.at(i) += fmt::format("{}\t{}\n", node, std::array{"valid", "test", "train", "train"}.at((node + i) % 4));
  }
  scratch.write("edges.tsv", edge_list(random_edges(kNodes, 900, 1, 3)));
  scratch.write("features.svm", features);
  scratch.write("a.tsv", splits[0]);
  scratch.write("b.tsv", splits[1]);
  const Path config = scratch.write("search.yaml", R"(
threads: 1
data: {edges: edges.tsv, features: features.svm}
model: {encoder: linear, similarity: ips, dim: 4, input_dropout: 0}
train: {steps: 40}
tune: {train.rate: [1e-6, 0.05], seed: [1, 2], split.file: [a.tsv, b.tsv]})");
  return {"tune", config, "--out", scratch / "out"};
}

TEST_CASE("tune averages over seeds and splits, picks by validation, and reuses finished runs") {
  const Scratch scratch;
  Arguments arguments = search_in(scratch);
  const Outcome first = krein_ok(arguments);
  CHECK(first.out.starts_with("train.rate\truns\tvalid_auc\tvalid_sd\ttest_auc\ttest_sd\n0.05\t4\t"));
  CHECK(first.out == read(scratch / "out/results.tsv"));
  CHECK(first.err.find("Edges:") == first.err.rfind("Edges:"));
  CHECK(config::make_settings(config::read_yaml(scratch / "out/best.yaml")).train.rate.is(0.05));

  const std::vector<Cells> runs = rows_of(read(scratch / "out/runs.tsv"));
  REQUIRE(runs.size() == 8);
  double sum = 0;
  double squares = 0;
  for (const Cells& run : std::span(runs).last(4)) {
    sum += std::stod(run[3]);
    squares += std::pow(std::stod(run[3]), 2);
  }
  const Cells best = rows_of(first.out).at(0);
  CHECK(std::stod(best[2]) == doctest::Approx(sum / 4));
  CHECK(std::stod(best[3]) == doctest::Approx(std::sqrt((squares - (sum * sum / 4)) / 3)).epsilon(0.01));

  // The last run, on data that seven others used before it, is what `train` gives.
  const Path last = scratch / "out" / runs.back().back();
  krein_ok({"train", last / "config.yaml", "--out", scratch / "alone"});
  CHECK(krein_ok({"neighbors", last, "0"}).out == krein_ok({"neighbors", scratch / "alone", "0"}).out);

  const auto written = last_write_time(last / "model.h5");
  CHECK(krein_ok(arguments, 2).out == first.out);
  arguments.insert(arguments.end(), {"--set", "tune.train.rate=[0.01, 0.05]"});
  CHECK(rows_of(krein_ok(arguments).out).size() == 2);
  CHECK(last_write_time(last / "model.h5") == written);
}

TEST_CASE("tune goes on after a run diverges") {
  const Scratch scratch;
  Arguments arguments = search_in(scratch);
  arguments.insert(arguments.end(), {"--set", "tune.train.rate=[1e6, 0.05]", "--set", "model.encoder=mlp", "--set",
                                     "loss.kind=gaussian", "--set", "seed=1"});
  const std::vector<Cells> table = rows_of(krein_ok(arguments, 2).out);
  CHECK(table.at(0)[0] == "0.05");
  CHECK(table.at(1)[2] == "nan");
}

TEST_CASE("tune refuses a bad grid before it trains or writes") {
  const Scratch scratch;
  for (const auto& [setting, message] : {std::pair{"tune.model.dimm=[1, 2]", "did you mean model.dim"},
                                         {"tune.model.dim=[4, many]", "many"},
                                         {"tune.seed=[1, 1]", "different values"},
                                         {"split.kind=none", "holds none out"}}) {
    Arguments arguments = search_in(scratch);
    arguments.insert(arguments.end(), {"--set", setting});
    CHECK_SAYS(krein(arguments).err, message);
    CHECK(!exists(scratch / "out"));
  }
  Arguments arguments = search_in(scratch);
  arguments.back() = scratch.path();
  CHECK_SAYS(krein(arguments).err, "is not a search");
}

}  // namespace
}  // namespace krein::test
