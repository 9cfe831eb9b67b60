#include <fmt/core.h>

#include <cmath>

#include "eval/protocol.hpp"
#include "graph/split.hpp"
#include "model/loss.hpp"
#include "plan/compatibility.hpp"
#include "plan/plan.hpp"
#include "support/formulas.hpp"
#include "support/graphs.hpp"
#include "support/inputs.hpp"
#include "support/training.hpp"
#include "train/placing.hpp"
#include "train/trainer.hpp"

namespace krein::test {
namespace {

/// A run in memory, to its end.
struct Trained {
  Settings settings;
  Dataset dataset;
  HeldOut held = split_dataset(world(), split_spec(settings), dataset);
  Model model{world(), settings};
  std::optional<Placement> placement = choose_placement(world(), model, dataset);
  Trainer trainer{world(), model, dataset, held, placement ? &*placement : nullptr};
  std::vector<StepReport> reports;

  Trained(const std::string& words, Dataset graph) : settings(plain_settings(words)), dataset(std::move(graph)) {
    while (!trainer.is_done()) {
      if (const std::optional<StepReport> report = trainer.advance()) reports.push_back(*report);
    }
    trainer.select();
  }

  double metric(Role role, const std::string& name = "auc") {
    const Embedding embedding = model.embedding(dataset.nodes.partition, model.towers.encode_owned());
    return measure(world(), embedding, ranking_task(world(), model.plan.protocol, dataset, held, role, 1000))
        .values.at(name);
  }
};

Dataset featured_communities() {
  Dataset dataset = make_dataset(world(), 48, random_edges(48, 150, 1, 4));
  add_features(dataset, 64, true);
  return dataset;
}

TEST_CASE("every encoder, similarity, loss and sampler learns with every other") {
  Index number = 0;
  for (const std::string encoder : {"table train.rate=0.2", "linear train.rate=0.03", "mlp model.hidden=[32]"}) {
    for (const std::string& similarity : similarity_names()) {
      for (const std::string& loss : loss_names()) {
        for (const std::string method : {"link sample.batch=64", "deepwalk"}) {
          // One rank tries them all; more ranks, which wait for one another at every step, each try a different share.
          if (!world().is_alone() && ++number % 23 != world().size()) continue;
          const std::string words = fmt::format("model.encoder={} model.similarity={} loss.kind={} method={}", encoder,
                                                similarity, loss, method);
          const bool is_refused = !failure_of([&] {
                                     check_compatibility(settings_with(Assignments() + words + "sample.negatives=3"));
                                   }).empty();
          CHECK((!is_refused || loss == "gaussian"));
          if (is_refused) continue;
          Trained run(words + " model.dim=6 train.cooldown=0.5 train.steps=120 validate.every=10",
                      featured_communities());
          INFO(words);
          CHECK(run.reports.back().loss < run.reports.front().loss);
          CHECK(run.metric(Role::kTrain) > 70);
        }
      }
    }
  }
}

TEST_CASE("so do node2vec with context vectors and hierarchical softmax") {
  for (const std::string words : {"walk.p=0.5 walk.q=2", "walk.hierarchical=true sample.negatives=0"}) {
    CHECK(Trained("method=node2vec model.context=true train.rate=0.2 " + words, featured_communities())
              .metric(Role::kTrain) > 80);
  }
}

TEST_CASE("settings that make no sense together are refused with the reason") {
  for (const auto& refused : std::vector<std::pair<std::string, std::string>>{
           {"model.encoder=table split.kind=nodes", "a node that it never saw"},
           {"model.encoder=table model.dropout=0.1", "dropout is for networks"},
           {"model.encoder=linear model.hidden=[8]", "model.hidden needs"},
           {"model.encoder=table model.similarity=lorentz train.weight_decay=0.1", "hyperbolic table"},
           {"model.similarity=sips model.dim=1", "its bias"},
           {"data.bipartite=true model.context=true", "one role already"},
           {"loss.kind=softmax sample.negatives=0", "without negatives"},
           {"loss.kind=poisson sample.exclude_neighbors=true", "every pair among the negatives"},
           {"loss.kind=gaussian model.similarity=poincare sample.negatives=5", "never above 0"},
           {"method=deepwalk loss.kind=gaussian", "edge weights"},
           {"method=deepwalk walk.q=2", "need method: node2vec"},
           {"method=deepwalk walk.hierarchical=true model.similarity=sips", "needs an ips table"},
           {"split.kind=edges split.valid=0.5 split.test=0.5", "nothing to train on"},
       }) {
    CHECK_SAYS(failure_of([&] { check_compatibility(settings_with(Assignments() + refused.first)); }), refused.second);
  }
}

TEST_CASE("a shuffled graph trains as well as one that is sorted by community, and sends little more") {
  constexpr Index kNodes = 2400;
  const std::vector<Edge> edges = random_edges(kNodes, 24000, 2, 12);
  const std::string words =
      "split.kind=edges split.test=0.2 loss.kind=softmax model.dim=16 sample.batch=1024 sample.group=32 "
      "train.rate=0.1 train.steps=100 train.cooldown=0.5";
  Trained sorted(words, make_dataset(world(), kNodes, edges));
  Trained shuffled(words, make_dataset(world(), kNodes, shuffled_nodes(edges, kNodes)));
  CHECK(sorted.metric(Role::kTest) > 85);
  CHECK(std::abs(sorted.metric(Role::kTest) - shuffled.metric(Role::kTest)) < 2);
  const auto sent = [](const Trained& run) { return world().sum(run.trainer.effort().traffic.bytes_sent); };
  CHECK(2 * sent(shuffled) <= 3 * sent(sorted));
}

TEST_CASE("a hyperbolic table at a high rate stays finite and reconstructs a hierarchy") {
  std::vector<Edge> closure;
  for (Node child = 1; child < 121; ++child) {
    for (Node node = child; node > 0; node = (node - 1) / 3) closure.push_back({child, (node - 1) / 3});
  }
  Trained run(
      fmt::format("model.similarity=lorentz model.dim=5 loss.kind=softmax sample.batch=128 sample.negatives=16 "
                  "sample.exclude_neighbors=true train.rate=0.2 train.warmup=0.1 train.cooldown=0.5 train.steps={}",
                  world().is_alone() ? 3000 : 300),
      make_dataset(world(), 121, closure, true));
  CHECK(run.metric(Role::kTrain, "map") > 0.85);
}

TEST_CASE("a run that stops improving ends early, with its best weights") {
  Trained run(
      "model.encoder=mlp model.hidden=[32] split.kind=nodes split.valid=0.3 train.steps=5000 validate.every=5 "
      "validate.patience=3",
      featured_communities());
  double best = 0;
  for (const StepReport& report : run.reports) best = std::max(best, report.valid.values.at("auc"));
  CHECK(run.reports.back().step < 500);
  CHECK(run.reports.back().valid.values.at("auc") < best);
  CHECK(run.metric(Role::kValid) == best);
}

TEST_CASE("validation edges that rejoin are all trained on") {
  const Trained run("split.kind=edges split.valid=0.2 split.rejoin=true train.steps=10", featured_communities());
  CHECK(world().sum(run.dataset.edges.entries()) == 300);
}

/// The mean squared error on unseen points, over the variance, of a fit to `kernel` on listed pairs of a plane.
template <class Kernel>
double approximation_error(const std::string& similarity, const Kernel& kernel) {
  constexpr Index kPoints = 300;
  const Matrix<float> x = random_matrix(kPoints, 2, Random(1));
  std::vector<Edge> pairs = random_edges(kPoints, 3000, 2);
  double mean = 0;
  double square = 0;
  for (Edge& pair : pairs) {
    pair.weight = kernel(x.row(pair.source), x.row(pair.target));
    mean += pair.weight / 3000.0;
    square += pair.weight * pair.weight / 3000.0;
  }
  Dataset dataset = make_dataset(world(), kPoints, pairs);
  dataset.features = {2, false, Matrix<float>(x.slice(dataset.nodes.owned()))};
  Trained run(
      "model.encoder=mlp model.hidden=[64] model.dim=8 loss.kind=gaussian sample.negatives=0 sample.batch=64 "
      "split.kind=nodes "
      "split.test=0.2 train.steps=400 train.rate=0.02 train.cooldown=0.7 model.similarity=" +
          similarity,
      std::move(dataset));
  return run.metric(Role::kTest, "mse") / (square - (mean * mean));
}

TEST_CASE("IPS fits positive definite kernels, SIPS conditionally positive definite ones too, and IPDS and WIPS any") {
  using Point = std::span<const float>;
  const auto squared = [](Point a, Point b) {
    return ((a[0] - b[0]) * (a[0] - b[0])) + ((a[1] - b[1]) * (a[1] - b[1]));
  };
  const auto gaussian = [&](Point a, Point b) { return std::exp(-squared(a, b) / 2); };
  const auto negative_squared = [&](Point a, Point b) { return -squared(a, b); };
  const auto indefinite = [](Point a, Point b) { return (a[0] * b[0]) - (a[1] * b[1]); };
  CHECK(approximation_error("ips", gaussian) < 0.1);
  CHECK(approximation_error("ips", negative_squared) > 0.5);
  CHECK(approximation_error("sips", negative_squared) < 0.1);
  CHECK(approximation_error("sips", indefinite) > 0.3);
  CHECK(approximation_error("ipds", indefinite) < 0.1);
  CHECK(approximation_error("wips", indefinite) < 0.1);
}

}  // namespace
}  // namespace krein::test
