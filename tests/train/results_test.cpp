// Graphs on which a default that is blind to their shape gives a wrong or flattering result.
#include <doctest/doctest.h>

#include <cmath>

#include "io/file.hpp"
#include "rank/lists.hpp"
#include "rank/ranking.hpp"
#include "support/formulas.hpp"
#include "support/graphs.hpp"
#include "support/inputs.hpp"
#include "support/training.hpp"
#include "support/world.hpp"
#include "train/pipeline.hpp"

namespace krein::test {
namespace {

krein::Outcome trained(Dataset dataset, const std::string& words = "", const Path& folder = {}) {
  return train(world(), settings_with(Assignments() + words), std::move(dataset), folder);
}

double tested(Dataset dataset, const std::string& words, const std::string& metric = "auc") {
  return trained(std::move(dataset), words).metrics.at("test").values.at(metric);
}

float score_of(const Model& model, Node source, Node target) {
  return score_pairs(world(), model.embedding(), std::array{Arc{source, target}}).front();
}

TEST_CASE("a complete weighted graph ranks its heavy edges first, and has no rivals to measure against") {
  constexpr Node kNodes = 15;
  std::vector<Edge> edges;
  for (Node a = 0; a < kNodes; ++a) {
    for (Node b = 0; b < a; ++b) edges.push_back({a, b, a % 3 == b % 3 ? 0.8F : 0.1F});
  }
  const krein::Outcome outcome = trained(make_dataset(world(), kNodes, edges));
  CHECK(outcome.metrics.at("train").values.empty());
  for (Node other = 1; other < kNodes; ++other) {
    if (other % 3 != 0) CHECK(score_of(outcome.model, 0, 3) > score_of(outcome.model, 0, other));
  }
}

TEST_CASE("neither a heavy tail of weights nor a crowd of isolated nodes moves the AUC") {
  const std::string words = "model.encoder=table model.dim=8 split.kind=edges split.test=0.3 train.steps=150";
  std::vector<Edge> edges = random_edges(300, 3000, 1, 6);
  const double plain = tested(make_dataset(world(), 300, edges), words);
  CHECK(plain > 80);
  CHECK(std::abs(tested(make_dataset(world(), 30000, edges), words) - plain) < 3);
  Random random(1);
  for (Edge& edge : edges) edge.weight = static_cast<float>(1 / random.uniform());
  edges[0].weight = 1e9F;
  edges[1].weight = 1e-30F;
  CHECK(tested(make_dataset(world(), 300, edges), words) > plain - 4);
}

TEST_CASE("a directed graph's default tells the directions apart") {
  const Model model = trained(make_dataset(world(), 6, {{0, 1}, {1, 2}, {2, 3}, {3, 4}, {4, 5}}, true)).model;
  for (Node node = 0; node < 5; ++node) CHECK(score_of(model, node, node + 1) > score_of(model, node + 1, node));
}

TEST_CASE("a hub that links to everyone is ranked first") {
  constexpr Node kNodes = 600;
  std::vector<Edge> edges;
  for (Node node = 1; node < kNodes; ++node) edges.insert(edges.end(), {{0, node}, {node, 1 + (node % (kNodes - 1))}});
  const krein::Outcome run = trained(make_dataset(world(), kNodes, edges), "split.kind=edges train.steps=100");
  const auto featurizer = run.model.featurizer(world(), run.dataset, run.model.outputs);
  const TaskSearch asked(run.model.embedding(),
                         ranking_task(world(), run.model.plan.protocol, run.dataset, run.held, Role::kTest, kNodes), 1);
  Index firsts = 0;
  Ranking(world(), run.model.ranker, *featurizer, run.dataset)
      .search(asked.anchors, asked.search, [&](Range some, const SparseRows& best) {
        for (Index row = 0; row < some.size(); ++row) {
          if (holds(asked.search.excluded.row(some.begin + row), 0)) continue;
          CHECK(best.row(row)[0] == 0);
          ++firsts;
        }
      });
  CHECK(world().sum(firsts) > 10);
}

TEST_CASE("users without features get lists of their own, also of items that training never saw") {
  constexpr Node kUsers = 120;
  constexpr Node kNodes = 300;
  std::vector<Edge> edges;
  Random random(3);
  for (Node user = 0; user < kUsers; ++user) {
    for (Node item = kUsers + (user % 4); item < kNodes; item += 4) {
      if (random.below(3) == 0) edges.push_back({user, item});
    }
  }
  Dataset dataset = make_dataset(world(), kNodes, edges);
  dataset.nodes.types = NodeTypes::with_first_target(kUsers);
  dataset.features = {4, true};
  for (Index node = dataset.nodes.owned().begin; node < dataset.nodes.owned().end; ++node) {
    if (node >= kUsers) dataset.features.sparse.add(node % 4, 1);
    dataset.features.sparse.end_row();
  }
  const Model model =
      trained(std::move(dataset), "model.dim=16 model.hidden=16 train.steps=100 train.precision=float").model;
  Features items{4, true};
  for (Node kind = 0; kind < 4; ++kind) {
    items.sparse.add(kind, 1);
    items.sparse.end_row();
  }
  const Vectors fresh = widened(model.encode(items));
  const Vectors known = widened(gathered(world(), model.outputs));
  const Vector lambda(model.similarity->lambda.begin(), model.similarity->lambda.end());
  for (Node user = 0; user < kUsers; ++user) {
    const auto score = [&](const Vector& item) {
      return similarity_formula(model.settings.model, lambda, known[user], item);
    };
    CHECK(std::ranges::max_element(fresh, {}, score) - fresh.begin() == user % 4);
  }
}

TEST_CASE("ratings are predicted better than by the true biases of users and items") {
  constexpr Node kUsers = 150;
  constexpr Node kNodes = 300;
  const Matrix<float> traits = random_matrix(kNodes, 3, Random(1));
  Random random(2);
  std::vector<Edge> ratings;
  double of_biases = 0;
  for (Node user = 0; user < kUsers; ++user) {
    for (Node item = kUsers + random.below(4); item < kNodes; item += 1 + random.below(7)) {
      const float rest =
          (traits(user, 1) * traits(item, 1)) + (traits(user, 2) * traits(item, 2)) + random.symmetric(1);
      ratings.push_back({user, item, 3.5F + ((traits(user, 0) + traits(item, 0)) / 2) + rest});
      of_biases += rest * rest;
    }
  }
  Dataset dataset = make_dataset(world(), kNodes, ratings);
  dataset.nodes.types = NodeTypes::with_first_target(kUsers);
  CHECK(tested(std::move(dataset),
               "loss.kind=gaussian sample.negatives=0 split.kind=edges train.passes=15 model.dim=16",
               "mse") < of_biases / static_cast<double>(ratings.size()));
}

TEST_CASE("a warm start holds out nothing that the old run saw, also once that run is gone") {
  const std::vector<Edge> grown = random_edges(300, 3000, 1, 6);
  std::vector<Edge> old;
  std::ranges::copy_if(grown, std::back_inserter(old),
                       [](Edge edge) { return edge.source % 4 != 0 && edge.target % 4 != 0; });
  const auto graph = [](const std::vector<Edge>& edges) {
    Dataset dataset = make_dataset(world(), 300, edges);
    add_features(dataset, 5, false);
    return dataset;
  };
  for (const std::string kind : {"edges", "nodes"}) {
    const Scratch scratch;
    trained(graph(old), "model.encoder=linear model.dim=4 split.kind=none train.steps=5", scratch / "old");
    const std::string words = "split.kind=" + kind + " warm_start.from=" + (scratch / "old").string();
    const krein::Outcome first = trained(graph(grown), words + " train.steps=5", scratch / "new");
    world().barrier();
    world().on_root([&] { remove_all(scratch / "old"); });
    const krein::Outcome extended = trained(graph(grown), words + " train.steps=9", scratch / "new");
    CHECK(world().sum(first.held.test.entries()) > 50);
    CHECK(first.held.test.columns == extended.held.test.columns);
    for (Index row = 0; row < first.held.test.rows(); ++row) {
      const bool is_new = (first.dataset.nodes.owned().begin + row) % 4 == 0;
      for (const SparseRows* held : {&first.held.valid, &first.held.test}) {
        for (const Node other : held->row(row)) CHECK((is_new || other % 4 == 0));
      }
    }
  }
}

TEST_CASE("the predictions among very many classes are written without a column for each") {
  const Scratch scratch;
  Dataset dataset = make_dataset(world(), 1500, random_edges(1500, 4000, 1));
  for (Index label = 0; label < 1500; ++label) dataset.labels.classes.push_back(std::to_string(label));
  for (Index node = dataset.nodes.owned().begin; node < dataset.nodes.owned().end; ++node) {
    dataset.labels.of_node.add(static_cast<Node>(node));
    dataset.labels.of_node.end_row();
  }
  trained(std::move(dataset), "model.encoder=table model.dim=4 train.steps=2 loss.label_weight=1", scratch.path());
  const std::string rows = io::read_file(scratch / "predictions.tsv", 20000);
  CHECK(rows.starts_with("id\tlabel\n"));
  CHECK(std::ranges::count(rows, '\n') == 1501);
}

TEST_CASE("a model that has collapsed, or validates at chance, says so") {
  const std::string words = "model.dim=4 train.steps=40 split.kind=edges";
  Dataset alike = make_dataset(world(), 300, random_edges(300, 3000, 1, 6));
  alike.features = {1, false, Matrix<float>(alike.edges.rows(), 1)};
  alike.features.dense.fill(1);
  CHECK_SAYS(trained(std::move(alike), words + " model.encoder=linear").history, "has collapsed");
  CHECK_SAYS(trained(make_dataset(world(), 300, random_edges(300, 3000, 1)), words).history, "no better than chance");
  CHECK_FALSE(contains(trained(make_dataset(world(), 300, random_edges(300, 3000, 1, 6)), words).history, "warning"));
}

}  // namespace
}  // namespace krein::test
