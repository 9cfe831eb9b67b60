#include <fmt/core.h>

#include <map>

#include "core/random.hpp"
#include "support/program.hpp"
#include "support/rows.hpp"
#include "support/world.hpp"

namespace krein::test {
namespace {

using Weights = std::map<std::pair<int, int>, double>;

/// Trains on the pairs with a weight, and returns the estimate for every pair.
Weights estimates(const Weights& weights, const std::string& config, const std::string& column,
                  const std::string& features = "") {
  const Scratch scratch;
  std::string edges;
  std::string pairs;
  for (const auto& [pair, weight] : weights) {
    pairs += fmt::format("{}\t{}\n", pair.first, pair.second);
    if (weight > 0) edges += fmt::format("{}\t{}\t{}\n", pair.first, pair.second, weight);
  }
  const Path file = scratch.write("run.yaml", config + "\nsplit.kind: none\nthreads: 1\n");
  Arguments training{"train", file, "--edges", scratch.write("edges.tsv", edges), "--out", scratch / "run"};
  if (!features.empty()) training.insert(training.end(), {"--features", scratch.write("features.svm", features)});
  krein_ok(training);
  const std::string out = krein_ok({"score", scratch / "run", "--pairs", scratch.write("pairs.tsv", pairs)}).out;
  CHECK(out.starts_with("source\ttarget\tscore\t" + column + "\n"));
  Weights estimated;
  for (const Cells& row : rows_of(out)) estimated[{std::stoi(row[0]), std::stoi(row[1])}] = std::stod(row[3]);
  return estimated;
}

TEST_CASE("a full-rank Poisson model gives back each pair's count, however edges and negatives were drawn") {
  for (const char* variant :
       {"data.directed: false", "data.directed: true\nmodel.context: true", "data.bipartite: true"}) {
    INFO(std::string(variant));
    const bool is_undirected = contains(variant, "false");
    Random random(1);
    Weights counts;
    for (int i = 0; i < 8; ++i) {
      for (int j = is_undirected ? i : 0; j < 8; ++j) {
        if (i != j) counts[{i, j}] = static_cast<double>((1 + random.below(4)) * (1 + i));
      }
    }
    const std::string config = std::string(variant) + R"(
model: {similarity: ipds, dim: 16, negative_share: 0.5}
loss: {kind: poisson, negative_weight: 3}
sample: {batch: 1024, group: 16, negatives: 16, power: 0.75, balance: 0.5}
train: {steps: 1500, rate: 0.3, weight_decay: 0, cooldown: 1})";
    const Weights estimated = estimates(counts, config, "count");
    for (const auto& [pair, count] : counts) CHECK(estimated.at(pair) / count == doctest::Approx(1).epsilon(0.05));
  }
}

TEST_CASE("the logistic likelihood gives back the probabilities of a block model") {
  constexpr int kNodes = 240;
  constexpr std::array kChances{0.6, 0.05, 0.25};  // by how many ends are in the second block
  const auto block = [](int node) { return node < kNodes / 3 ? 0 : 1; };
  Random random(2);
  Weights edges;
  std::string features;
  for (int i = 0; i < kNodes; ++i) {
    features += fmt::format("{} {}:1\n", i, block(i));
    for (int j = 0; j < i; ++j) edges[{i, j}] = random.uniform() < kChances.at(block(i) + block(j)) ? 1 : 0;
  }
  for (const char* excludes : {"true", "false"}) {
    INFO(std::string(excludes));
    const std::string config = std::string("sample.exclude_neighbors: ") + excludes + R"(
model: {encoder: linear, similarity: wips, dim: 4, input_dropout: 0}
loss: {kind: logistic, negative_weight: 5}
sample: {batch: 512, group: 16, negatives: 16, power: 0, balance: 0}
train: {steps: 500, rate: 0.03, weight_decay: 0, cooldown: 1})";
    std::array<double, 3> sums{};
    std::array<double, 3> pairs{};
    for (const auto& [pair, chance] : estimates(edges, config, "probability", features)) {
      sums.at(block(pair.first) + block(pair.second)) += chance;
      pairs.at(block(pair.first) + block(pair.second)) += 1;
    }
    for (size_t i = 0; i < sums.size(); ++i)
      CHECK(sums.at(i) / pairs.at(i) / kChances.at(i) == doctest::Approx(1).epsilon(0.05));
  }
}

}  // namespace
}  // namespace krein::test
