// These run on the module that KREIN_CUDA_MODULE names, and otherwise on the host's stand-in for a card.
#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdlib>
#include <numeric>

#include "backend/backend.hpp"
#include "plan/plan.hpp"
#include "support/graphs.hpp"
#include "support/training.hpp"
#include "support/triples.hpp"
#include "support/world.hpp"

namespace krein::test {
namespace {

constexpr Index kNodes = 60;

[[maybe_unused]] const int kModuleIsNamed = setenv("KREIN_CUDA_MODULE", KREIN_HOST_CARD, 0);

struct Graph {
  std::vector<Edge> edges = random_edges(kNodes, 200, 1, 3);
  bool is_sparse = false;
  bool is_directed = false;
  Index first_target = 0;
  Index types = 0;  ///< of the nodes of a graph with relations

  Dataset on(const Comm& comm) const {
    Dataset dataset = types > 0 ? make_typed_dataset(comm, kNodes, 9, random_triples(kNodes, 9, 200, 1, types), types)
                                : make_dataset(comm, kNodes, edges, is_directed);
    add_features(dataset, is_sparse ? 150 : 11, is_sparse);
    if (types == 0) dataset.nodes.types = NodeTypes::with_first_target(first_target);
    return dataset;
  }
};

Graph weighted() {
  Graph graph;
  for (Edge& edge : graph.edges) edge.weight = 0.5F + static_cast<float>(edge.target % 3);
  return graph;
}

struct Trainee {
  Dataset dataset;
  Tower tower;
  std::unique_ptr<Backend> backend;
  double loss = 0;

  Trainee(const char* device, const std::string& words, const Graph& graph, const Comm& comm = world())
      : dataset(graph.on(comm)), tower(comm, make_plan(plain_settings(words)).towers.front()) {
    tower.begin(dataset);
    backend = make_backend(comm, device, tower, dataset);
  }

  void train(Range steps) {
    for (Index step = steps.begin; step < steps.end; ++step) loss += backend->step(step, 1 - (0.1 * real(step)));
    loss += backend->synchronize();
  }

  Tensors tensors() const {
    Tensors all;
    tower.list_tensors(all);
    return all;
  }

  void resume_from(const Trainee& other) {
    const Tensors theirs = other.tensors();
    for (const Tensor& tensor : tensors())
      tensor.rows.copy_from(std::ranges::find(theirs, tensor.name, &Tensor::name)->rows);
    tower.refresh();
    backend->weights_changed();
    loss = other.loss;
  }
};

/// The largest over the tensors, each over all ranks.
double difference(const Trainee& a, const Trainee& b, bool of_weights = true) {
  double largest = 0;
  const Tensors theirs = b.tensors();
  for (const Tensor& tensor : a.tensors()) {
    if (tensor.is_weight && !of_weights) continue;
    const Vectors mine = widened(gathered(world(), tensor.rows));
    const double error =
        relative_error(mine, widened(gathered(world(), std::ranges::find(theirs, tensor.name, &Tensor::name)->rows)));
    if (!(error <= largest)) largest = error;
  }
  return largest;
}

void check_like_processor(const std::string& words, const Graph& graph = {}, bool in_weights = true) {
  INFO(words, ", sparse ", graph.is_sparse);
  Trainee processor("cpu", words, graph);
  Trainee card("cuda", words, graph);
  processor.train({0, 4});
  card.train({0, 4});
  CHECK(card.loss == doctest::Approx(processor.loss).epsilon(1e-4));
  CHECK(difference(card, processor, in_weights) < 1e-3);
}

TEST_CASE("a card takes the processor's steps with a table, for every similarity and loss") {
  for (const std::string& similarity : similarity_names()) {
    for (const std::string& loss : loss_names()) {
      check_like_processor(
          fmt::format("model.similarity={} loss.kind={} loss.scale=1.5 sample.batch=23 sample.exclude_neighbors=true",
                      similarity, loss),
          weighted());
    }
  }
}

TEST_CASE("a card takes the processor's steps with a network") {
  for (const bool sparse : {false, true}) {
    for (const std::string words :
         {"model.encoder=linear", "model.hidden=[7] model.similarity=wips loss.kind=ranking train.weight_decay=0.1",
          "model.hidden=[9,6] model.context=true model.dropout=0.3 model.input_dropout=0.2",
          "model.hidden=[12] model.similarity=lorentz sample.batch=1 sample.group=1 model.input_dropout=0.5",
          "model.hidden=[8] model.similarity=cosine sample.batch=90 sample.group=32 sample.negatives=20"}) {
      check_like_processor("model.encoder=mlp " + words, {.is_sparse = sparse});
    }
    // Moving all means together changes no score, so the last bias has only rounding for a gradient, which Adam
    // follows.
    check_like_processor("model.encoder=mlp model.hidden=[8] model.similarity=kl", {.is_sparse = sparse}, false);
    check_like_processor("model.encoder=linear model.context=true loss.kind=softmax", {.is_sparse = sparse}, false);
  }
}

TEST_CASE("a card takes the processor's steps with every relation operator") {
  for (const std::string& name : operator_names()) {
    for (const std::string words : {"model.dim=5 loss.n3=0.2 train.weight_decay=0.1 sample.batch=7",
                                    "model.similarity=lorentz sample.exclude_neighbors=true",
                                    "model.similarity=sips loss.kind=logistic model.context=true",
                                    "model.encoder=mlp model.hidden=[6] loss.n3=0.1", "model.similarity=euclidean"}) {
      for (const Index types : {1, 3}) {
        check_like_processor(
            fmt::format(
                "model.relations={} train.relation_rate=0.01 loss.kind=softmax sample.negatives=7 sample.batch=23 {}",
                name, words),
            {.types = types});
      }
    }
  }
}

TEST_CASE("of many relations a step moves only those that some rank has drawn, on either device") {
  const std::string words =
      "model.relations=matrix model.dim=180 train.relation_rate=0.01 loss.kind=softmax sample.batch=4";
  check_like_processor(words, {.types = 1});
  Trainee trainee("cpu", words, {.types = 1});
  const Vectors before = widened(trainee.tower.relations->rows());
  trainee.train({0, 1});
  const Vectors after = widened(trainee.tower.relations->rows());
  const Index moved =
      std::inner_product(before.begin(), before.end(), after.begin(), 0, std::plus(), std::not_equal_to());
  CHECK(moved >= 1);
  CHECK(moved <= 4);
}

TEST_CASE("a card draws the processor's batches, whatever the graph and the sampler's settings") {
  Graph bipartite{.first_target = 22};
  std::erase_if(bipartite.edges, [](Edge edge) { return (edge.source < 22) == (edge.target < 22); });
  const Graph crowded{random_edges(12, 30, 2)};  // most ranks have no edge
  Random random(5);
  for (const Graph& graph : {Graph(), weighted(), bipartite, crowded, Graph{.is_sparse = true, .is_directed = true}}) {
    for (const char* encoder : {"table", "linear", "table", "table"}) {
      check_like_processor(
          fmt::format(
              "model.encoder={} sample.batch={} sample.group={} sample.negatives={} sample.power={} sample.balance={} "
              "sample.exclude_neighbors={} model.context={} seed={} train.weight_decay=0.1",
              encoder, 1 + random.below(40), 1 + random.below(9), 1 + random.below(6), 0.5 * real(random.below(3)),
              0.5 * real(random.below(3)), random.below(2) == 0, random.below(2) == 0, random.below(99)),
          graph);
    }
  }
  check_like_processor("sample.batch=100 sample.reuse=3 sample.power=0.5", bipartite);
  check_like_processor("loss.kind=gaussian sample.negatives=0", weighted());
  check_like_processor("sample.weights=log sample.batch=500", weighted());
}

TEST_CASE("a run resumes on a card with the same bits, and on the other device to rounding") {
  for (const std::string words :
       {"model.similarity=wips", "model.encoder=mlp model.hidden=[6] model.dropout=0.2 model.similarity=wips"}) {
    const Graph graph{.is_sparse = true};
    Trainee unbroken("cuda", words, graph);
    unbroken.train({0, 6});
    for (const auto& [first, second] : {std::pair{"cuda", "cuda"}, {"cuda", "cpu"}, {"cpu", "cuda"}}) {
      const std::string turn = fmt::format("{}: {} to {}", words, first, second);
      INFO(turn);
      Trainee before(first, words, graph);
      before.train({0, 3});
      Trainee after(second, words, graph);
      after.train({0, 1});  // which the checkpoint must overwrite
      after.resume_from(before);
      after.train({3, 6});
      CHECK(difference(after, unbroken) <= (std::string(first) == second ? 0 : 1e-3));
      CHECK(after.loss == doctest::Approx(unbroken.loss));
    }
  }
}

TEST_CASE("a card follows when edges join the dataset") {
  const Graph few{random_edges(kNodes, 40, 3)};
  Trainee processor("cpu", "sample.power=1", few);
  Trainee card("cuda", "sample.power=1", few);
  for (Trainee* trainee : {&processor, &card}) {
    trainee->loss = trainee->backend->step(0, 1);
    trainee->dataset.edges = Graph().on(world()).edges;
    trainee->backend->dataset_changed();
    trainee->train({1, 4});
  }
  CHECK(card.loss == doctest::Approx(processor.loss));
  CHECK(difference(card, processor) < 1e-3);
}

TEST_CASE("on one rank a step copies nothing to or from the card") {
  if (std::getenv("KREIN_CUDA_MODULE") != std::string(KREIN_HOST_CARD)) return;  // only the stand-in counts copies
  const auto* copies = static_cast<Index*>(dlsym(dlopen(KREIN_HOST_CARD, RTLD_NOW), "krein_host_card_copies"));
  for (const char* encoder : {"table", "mlp model.hidden=[5]"}) {
    for (const bool sparse : {false, true}) {
      Trainee card("cuda", fmt::format("model.similarity=wips sample.power=1 model.encoder={}", encoder),
                   {.is_sparse = sparse}, Comm());
      card.backend->step(0, 1);
      const Index before = *copies;
      card.backend->step(1, 1);
      CHECK(*copies == before);
      card.backend->synchronize();
      CHECK(*copies > before);
    }
  }
}

}  // namespace
}  // namespace krein::test
