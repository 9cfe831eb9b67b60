#include "rank/ranking.hpp"

#include <doctest/doctest.h>

#include <set>

#include "io/graph_file.hpp"
#include "rank/lists.hpp"
#include "run/folder.hpp"
#include "support/graphs.hpp"
#include "support/training.hpp"
#include "support/world.hpp"
#include "train/pipeline.hpp"

namespace krein::test {
namespace {

constexpr Index kNodes = 400;

/// Co-authors of random papers, whom a few dimensions cannot tell apart and counting can.
std::vector<Edge> cliques(bool weighted) {
  Random random(5);
  std::set<std::pair<Node, Node>> pairs;
  for (int paper = 0; paper < 220; ++paper) {
    std::set<Node> authors;
    while (authors.size() < 5) authors.insert(random.below(kNodes));
    for (const Node a : authors) {
      for (const Node b : authors) pairs.emplace(a, b);
    }
  }
  std::vector<Edge> edges;
  for (const auto& [a, b] : pairs) {
    if (a < b) edges.push_back({a, b, weighted ? static_cast<float>(1 + random.below(9)) : 1});
  }
  return edges;
}

krein::Outcome trained(const std::string& words, const Path& folder, bool weighted = false, bool has_features = false) {
  Dataset dataset = make_dataset(world(), kNodes, cliques(weighted));
  if (has_features) add_features(dataset, 12, true);
  return train(world(),
               settings_with(Assignments() + "model.dim=8 train.steps=60 split.kind=edges split.valid=0.1" + words),
               std::move(dataset), folder);
}

/// A stored run as the queries open it.
struct Opened {
  Opened(const Comm& ranks, const Path& folder) : comm(ranks), model(load_run(comm, folder)) {
    const io::GraphFile file(comm, RunPaths{folder}.graph());
    std::tie(dataset, held) = file.read_split(model.nodes);
    if (model.keeps_features()) dataset.features = file.read_features(model.nodes.owned());
    featurizer = model.featurizer(comm, dataset, model.outputs);
    ranking.emplace(comm, model.ranker, *featurizer, dataset);
  }

  RankingTask task(Role role) const { return ranking_task(comm, model.plan.protocol, dataset, held, role, kNodes); }

  /// All ranks' answers, in the order in which they came.
  std::pair<Buffer<Arc>, Buffer<float>> best(const RankingTask& task, Index k) const {
    const TaskSearch asked(model.embedding(), task, k);
    std::pair<Buffer<Arc>, Buffer<float>> all;
    ranking->search(asked.anchors, asked.search, [&](Range some, const SparseRows& lists) {
      Buffer<Arc> pairs;
      for (Index row = 0; row < some.size(); ++row) {
        for (const Node node : lists.row(row)) pairs.push_back({asked.anchors.nodes[some.begin + row], node});
      }
      std::ranges::copy(comm.concatenate(pairs), std::back_inserter(all.first));
      std::ranges::copy(comm.concatenate(lists.values), std::back_inserter(all.second));
    });
    return all;
  }

  Comm comm;
  Model model;
  Dataset dataset;
  HeldOut held;
  std::unique_ptr<PairFeaturizer> featurizer;
  std::optional<Ranking> ranking;
};

TEST_CASE("the default has a ranker that beats its vectors and keeps up with counting, and a named model has none") {
  const Scratch scratch;
  const Metrics test = trained("", scratch.path()).metrics.at("test");
  const Opened run(world(), scratch.path());
  CHECK(test.values.at("mrr") > 2 * measure(world(), run.model.embedding(), run.task(Role::kTest)).values.at("mrr"));
  CHECK(test.values.at("mrr") > 0.9 * test.values.at("counting_mrr"));
  CHECK(test.values.at("mrr") == doctest::Approx(run.ranking->measure(run.task(Role::kTest)).values.at("mrr")));

  for (const std::string named : {"method=link", "model.encoder=table", "model.similarity=ips", "model.ranker=false"})
    CHECK_FALSE(trained(named, {}).model.ranker.is_fitted());
  CHECK(trained("model.similarity=poincare model.ranker=true", {}).metrics.at("test").values.at("mrr") >
        0.8 * test.values.at("mrr"));
}

TEST_CASE("lists come in order, are the same on any ranks and threads, and have the scores of their pairs") {
  const Scratch scratch;
  trained("model.hidden=8", scratch.path(), false, true);
  const Opened alone(Comm(), scratch.path());
  REQUIRE(alone.model.towers.are_several());
  const auto [pairs, scores] = alone.best(alone.task(Role::kTest), 5);

  const Threads threads(2);
  const Opened spread(world(), scratch.path());
  const auto [spread_pairs, spread_scores] = spread.best(spread.task(Role::kTest), 5);
  REQUIRE(spread_pairs.size() == pairs.size());
  const Range mine = Range{0, std::ssize(pairs)}.piece(world().size() - 1 - world().rank(), world().size());
  const Buffer<float> again = spread.ranking->score(std::span(pairs).subspan(mine.begin, mine.size()));
  for (Index i = mine.begin; i < mine.end; ++i) {
    CHECK(spread_pairs[i].source == pairs[i].source);
    CHECK(spread_scores[i] == doctest::Approx(scores[i]).epsilon(1e-4));
    CHECK(again[i - mine.begin] == doctest::Approx(scores[i]).epsilon(1e-4));
    CHECK((i % 5 == 0 || scores[i] <= scores[i - 1]));
    CHECK_FALSE(holds(alone.dataset.edges.row(pairs[i].source), pairs[i].target));
  }
}

TEST_CASE("its recall is that of the lists that it gives") {
  const Scratch scratch;
  const Metrics test = trained("", scratch.path()).metrics.at("test");
  const Opened run(Comm(), scratch.path());
  const Buffer<Arc> pairs = run.best(run.task(Role::kTest), 200).first;
  double recall = 0;
  for (size_t i = 0; i < pairs.size(); ++i) {
    const std::span<const Node> wanted = run.held.test.row(pairs[i].source);
    if (i % 200 < 20 && holds(wanted, pairs[i].target)) recall += 1 / static_cast<double>(wanted.size());
  }
  CHECK(test.values.at("recall20") == doctest::Approx(recall / static_cast<double>(test.queries)).epsilon(0.01));
}

TEST_CASE("known edges of a weighted graph come first, the heavier before the lighter") {
  const Scratch scratch;
  trained("", scratch.path(), true);
  const Opened whole(Comm(), scratch.path());
  const Opened run(world(), scratch.path());
  for (const Arc best : run.best(run.task(Role::kTrain), 1).first) {
    const SparseRows& edges = whole.dataset.edges;
    const Range entries = edges.range(best.source);
    const Index entry =
        entries.begin + (std::ranges::find(edges.row(best.source), best.target) - edges.row(best.source).begin());
    REQUIRE(entry < entries.end);
    CHECK(edges.values[entry] == std::ranges::max(std::span(edges.values).subspan(entries.begin, entries.size())));
  }
}

}  // namespace
}  // namespace krein::test
