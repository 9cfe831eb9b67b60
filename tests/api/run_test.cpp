#include <cmath>

#include "krein/krein.hpp"
#include "support/inputs.hpp"

namespace krein::test {
namespace {

constexpr int kNodes = 30;

std::string name(int node) { return "n" + std::to_string(node); }
std::vector<float> features_of(int node) { return {node % 2 == 0 ? 1.0F : -1.0F, static_cast<float>(node) / kNodes}; }

/// Two cliques, of the even and the odd nodes. The last of several ranks brings nothing.
Graph cliques() {
  Graph graph;
  const int bringers = std::max(1, world().size() - 1);
  for (int node = world().rank(); node < kNodes && world().rank() < bringers; node += bringers) {
    for (int other = node % 2; other < node; other += 2) graph.edges.push_back({name(node), name(other)});
    graph.feature_ids.push_back(name(node));
    graph.features.dim = 2;
    std::ranges::copy(features_of(node), std::back_inserter(graph.features.values));
  }
  return graph;
}

Run train_on(const Graph& graph, const Path& folder, const std::string& setting = "seed=1") {
  return Run::train(MPI_COMM_WORLD, graph, folder,
                    {"model.similarity=ips", "model.dim=3", "model.hidden=8", "train.steps=40", "train.rate=0.03",
                     "threads=1", setting});
}

TEST_CASE("the library trains on a graph in memory, and each rank gets answers to its own questions") {
  const Scratch scratch;
  const Run run = train_on(cliques(), scratch / "run");
  CHECK(run.size() == kNodes);
  const int node = world().rank();
  const Vectors vectors = run.vectors({name(node), name(20)});
  REQUIRE(vectors.values.size() == 2 * run.dim());
  const float product = std::inner_product(&vectors.values[0], &vectors.values[3], &vectors.values[3], 0.0F);
  CHECK(run.score({{name(node), name(20)}}).at(0) == doctest::Approx(product));

  const Vectors embedded = run.embed({2, features_of(node)});
  for (size_t k = 0; k < run.dim(); ++k) CHECK(embedded.values.at(k) == doctest::Approx(vectors.values[k]));

  const std::vector<Neighbor> neighbors = run.neighbors({name(node)}, 100).at(0);
  REQUIRE(neighbors.size() == kNodes - 1);
  for (int i = 0; i < kNodes - 1; ++i)
    CHECK((std::stoi(neighbors[i].id.substr(1)) % 2 == node % 2) == (i < (kNodes / 2) - 1));
  CHECK(run.neighbors_of_features({2, features_of(node)}, 100).at(0).size() == kNodes);

  const Neighbor alone = Run::load(MPI_COMM_SELF, scratch / "run").neighbors({name(node)}).at(0).at(0);
  CHECK((alone.id == neighbors[0].id && alone.score == neighbors[0].score));

  const bool errs = world().rank() == world().size() - 1;
  CHECK_SAYS(failure_of([&] { run.vectors({errs ? "nobody" : "n0"}); }), "nobody");
  CHECK_SAYS(failure_of([&] { run.embed({2, std::vector<float>(errs ? 3 : 2)}); }), "whole rows of 2");
  CHECK_SAYS(failure_of([&] { run.embed({2, {0, errs ? INFINITY : 0}}); }), "finite");
  CHECK_SAYS(failure_of([&] { run.neighbors({}, 0); }), "at least 1");
}

TEST_CASE("sparse features may be very wide, and their unknown columns count for nothing") {
  constexpr size_t kWidth = 50'000'000;
  const auto add_row = [](Vectors& features, const std::vector<size_t>& columns) {
    features.dim = kWidth;
    features.columns.insert(features.columns.end(), columns.begin(), columns.end());
    features.values.resize(features.columns.size(), 1);
    if (features.offsets.empty()) features.offsets = {0};
    features.offsets.push_back(features.columns.size());
  };
  Graph graph = cliques();
  graph.features = {};
  for (const std::string& id : graph.feature_ids)
    add_row(graph.features, {7 + (std::stoul(id.substr(1)) % 2), kWidth - 1});
  const Run run = train_on(graph, "");
  Vectors newcomer;
  add_row(newcomer, {8, 1000, kWidth - 1});
  const std::vector<float> embedded = run.embed(newcomer).values;
  const std::vector<float> odd = run.vectors({"n1"}).values;
  for (size_t k = 0; k < run.dim(); ++k) CHECK(embedded.at(k) == doctest::Approx(odd[k]));
  CHECK(std::stoi(run.neighbors_of_features(newcomer).at(0).at(0).id.substr(1)) % 2 == 1);

  CHECK_SAYS(failure_of([&] { run.embed({kWidth, {1, 1}, {0, 2}, {5, 5}}); }), "ascending");
  CHECK_SAYS(failure_of([&] { run.embed({kWidth, {1}, {0, 1}, {kWidth}}); }), "below 50000000");
  CHECK_SAYS(failure_of([&] { run.embed({kWidth, {1}, {0, 2}, {5}}); }), "offsets");
}

TEST_CASE("bad input on one rank fails on all, and writes nothing") {
  const Scratch scratch;
  const auto refusal_of = [&](const std::function<void(Graph&)>& spoil) {
    Graph graph = cliques();
    if (world().is_root()) spoil(graph);
    return failure_of([&] { train_on(graph, scratch / "run"); });
  };
  CHECK_SAYS(refusal_of([](Graph& graph) { graph.edges[0].weight = -1; }), "has weight -1");
  CHECK_SAYS(refusal_of([](Graph& graph) { graph.edges[0].source = ""; }), "is empty");

  CHECK_SAYS(refusal_of([](Graph& graph) { graph.feature_ids[1] = "n0"; }), "a second row of features");
  CHECK_SAYS(refusal_of([](Graph& graph) { graph.feature_ids.pop_back(); }), "ids of the features");
  CHECK_SAYS(failure_of([&] { train_on({}, scratch / "run"); }), "no edges");
  CHECK_SAYS(failure_of([&] { train_on(cliques(), scratch / "run", "model.dimm=1"); }), "model.dim");
  CHECK_SAYS(failure_of([&] { Run::load(MPI_COMM_NULL, scratch / "run"); }), "MPI_COMM_NULL");
  if (!world().is_alone()) {
    const std::string seed = "seed=" + std::to_string(world().rank());
    CHECK_SAYS(failure_of([&] { train_on(cliques(), scratch / "run", seed); }), "the same folder and settings");
  }
  CHECK(!exists(scratch / "run"));
}

}  // namespace
}  // namespace krein::test
