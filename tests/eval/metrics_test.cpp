#include <fmt/core.h>

#include <cmath>
#include <set>

#include "eval/protocol.hpp"
#include "graph/split.hpp"
#include "plan/plan.hpp"
#include "support/formulas.hpp"
#include "support/graphs.hpp"
#include "support/training.hpp"
#include "support/world.hpp"

namespace krein::test {
namespace {

/// A graph, split, with vectors for its nodes.
struct Case {
  Settings settings;
  Dataset dataset;
  HeldOut held;
  std::unique_ptr<Similarity> similarity = make_similarity(similarity_spec(settings.model));
  Matrix<float> rows;

  /// With `kinds` distinct vectors of small whole numbers there are exact ties; with none, all vectors differ.
  Case(const Comm& comm, Index nodes, const std::string& words, Index kinds) : settings(plain_settings(words)) {
    std::vector<Edge> edges = random_edges(nodes, 3 * nodes, 1);
    const Index first_target = settings.data.bipartite.is(true) ? nodes / 3 : 0;
    if (first_target > 0)
      std::erase_if(edges, [&](Edge edge) { return (edge.source < first_target) == (edge.target < first_target); });
    for (Edge& edge : edges) edge.weight = static_cast<float>(1 + (edge.source % 3));
    dataset = make_dataset(comm, nodes, edges, settings.data.directed.is(true));
    dataset.nodes.types = NodeTypes::with_first_target(first_target);
    held = split_dataset(comm, split_spec(settings), dataset);
    rows = Matrix<float>(dataset.edges.rows(), similarity->shape.width * (*settings.model.context ? 2 : 1));
    for (Index row = 0; row < rows.rows; ++row) {
      const Index node = dataset.nodes.owned().begin + row;
      Random random(kinds > 0 ? node % kinds : node);
      for (float& value : rows.row(row))
        value = kinds > 0 ? static_cast<float>(random.below(5) - 2) : random.symmetric(1);
    }
  }

  Metrics measured(const Comm& comm, Role role, Index most_queries = 100000) const {
    return measure(comm, embedding_of(*similarity, dataset.nodes.partition, rows),
                   ranking_task(comm, make_plan(settings).protocol, dataset, held, role, most_queries));
  }
};

/// Adds what one query gives to the terms that each metric is the mean of.
void add_query(Vector scores, const Vector& rivals, std::map<std::string, Vector>& terms) {
  std::ranges::sort(scores, std::greater());
  double right = 0;
  double precision = 0;
  double found = 0;
  std::array<double, 3> top{};  // the edges among the best 20, their gain, and the best order's
  for (const double s : scores) {
    double ahead = 0;
    for (const double rival : rivals) {
      ahead += rival >= s ? 1 : 0;
      right += s == rival ? 0.5 : (s > rival ? 1 : 0);
    }
    found += 1;
    precision += found / (found + ahead);
    if (found + ahead <= 20) top = {top[0] + 1, top[1] + (1 / std::log2(1 + found + ahead)), top[2]};
    if (found <= 20) top[2] += 1 / std::log2(1 + found);
    terms["rank"].push_back(1 + ahead);
    terms["mrr"].push_back(1 / (1 + ahead));
    terms["hits10"].push_back(1 + ahead <= 10 ? 1 : 0);
  }
  terms["auc"].push_back(100 * right / (found * static_cast<double>(rivals.size())));
  terms["map"].push_back(precision / found);
  terms["recall20"].push_back(top[0] / found);
  terms["ndcg20"].push_back(top[1] / top[2]);
}

/// The definitions, pair by pair, for a case on one rank.
std::map<std::string, double> brute_force(const Case& c, Role role) {
  const Index width = c.similarity->shape.width;
  const Vectors source = widened(c.rows.columns({0, width}));
  const Vectors target = widened(c.rows.columns({c.rows.cols - width, c.rows.cols}));
  const Vector lambda(c.similarity->lambda.begin(), c.similarity->lambda.end());
  const std::array<const SparseRows*, 3> parts{&c.dataset.edges, &c.held.valid, &c.held.test};
  const SparseRows& wanted = *parts[static_cast<size_t>(role)];
  const Nodes& nodes = c.dataset.nodes;
  std::set<Node> linked;
  for (size_t part = 0; part <= static_cast<size_t>(role); ++part) {
    linked.insert(parts[part]->columns.begin(), parts[part]->columns.end());
    for (Node node = 0; node < nodes.total(); ++node) {
      if (parts[part]->degree(node) > 0) linked.insert(node);
    }
  }
  std::map<std::string, Vector> terms;
  for (Index i = 0; i < nodes.sources().end; ++i) {
    if (wanted.degree(i) == 0 || (*c.settings.split.kind == "nodes" && c.dataset.roles[i] != role)) continue;
    const auto score = [&](Index j) { return similarity_formula(c.settings.model, lambda, source[i], target[j]); };
    Vector rivals;
    for (auto j = static_cast<Node>(nodes.targets().begin); j < nodes.total(); ++j) {
      bool is_rival = j != i && c.dataset.roles[j] <= role && linked.contains(j);
      for (size_t part = 0; part <= static_cast<size_t>(role); ++part) is_rival &= !holds(parts[part]->row(i), j);
      if (is_rival) rivals.push_back(score(j));
    }
    Vector scores;
    for (const Node j : wanted.row(i)) {
      if (*c.settings.loss.kind == "gaussian")
        terms["mse"].push_back(std::pow(score(j) - wanted.value(wanted.offsets[i] + std::ssize(scores)), 2));
      scores.push_back(score(j));
    }
    add_query(scores, rivals, terms);
  }
  std::map<std::string, double> means;
  for (const auto& [name, list] : terms)
    means[name] = std::reduce(list.begin(), list.end()) / static_cast<double>(list.size());
  return means;
}

void check_metrics(Index nodes, const std::string& words, Index kinds, const std::vector<Role>& roles) {
  const Case spread(world(), nodes, words, kinds);
  const Case whole(Comm(), nodes, words, kinds);
  for (const Role role : roles) {
    const Metrics metrics = spread.measured(world(), role);
    const std::map<std::string, double> wanted = brute_force(whole, role);
    CHECK(metrics.values.size() == wanted.size());
    CHECK(!metrics.sampled);
    for (const auto& metric : wanted) {
      INFO(words, ", role ", static_cast<int>(role), ", ", metric.first);
      CHECK(metrics.values.at(metric.first) == doctest::Approx(metric.second).epsilon(kinds > 0 ? 1e-9 : 1e-4));
    }
  }
}

TEST_CASE("all metrics equal brute force under every protocol, ties included") {
  for (const std::string graph :
       {"", "data.directed=true model.context=true", "data.bipartite=true loss.kind=gaussian"}) {
    for (const std::string kind : {"nodes", "edges"}) {
      check_metrics(60, fmt::format("{} split.valid=0.2 split.test=0.2 split.kind={}", graph, kind), 9,
                    {Role::kTrain, Role::kValid, Role::kTest});
    }
  }
}

TEST_CASE("and for every similarity") {
  for (const std::string& name : similarity_names()) check_metrics(30, "model.similarity=" + name, 0, {Role::kTrain});
}

TEST_CASE("and over several tiles and threads") {
  const Threads threads(2);
  check_metrics(1300, "split.kind=nodes split.test=0.16 model.dim=2", 200, {Role::kTest});
}

TEST_CASE("equal vectors tie exactly wherever they lie, over several rounds of queries") {
  for (const std::string name : {"sips", "poincare"}) {
    const Case c(world(), 4200, "model.dim=19 model.similarity=" + name, 1);
    for (float& value : c.rows.flat()) value /= 7;
    CHECK(c.measured(world(), Role::kTrain).values.at("auc") == 50);
  }
}

TEST_CASE("a sample of queries says that it is one, and is the same on any number of ranks") {
  const Metrics sample = Case(world(), 100, "", 9).measured(world(), Role::kTrain, 17);
  CHECK(sample.sampled);
  CHECK(sample.queries == 17);
  CHECK(sample.values == Case(Comm(), 100, "", 9).measured(Comm(), Role::kTrain, 17).values);
}

}  // namespace
}  // namespace krein::test
