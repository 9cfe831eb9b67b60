#include "model/objective.hpp"

#include <cmath>

#include <fmt/core.h>

#include "eval/embedding.hpp"
#include "kernel/targets.hpp"
#include "plan/plan.hpp"
#include "support/formulas.hpp"
#include "support/graphs.hpp"
#include "support/training.hpp"
#include "support/world.hpp"

namespace krein::test {
namespace {

/// Small and dense, so that many negatives are excluded; weighted, so that the Gaussian loss has values to fit.
Dataset small_graph() {
  std::vector<Edge> edges = random_edges(12, 24, 1);
  for (Edge& edge : edges) edge.weight = 0.5F + static_cast<float>(edge.target % 3);
  return make_dataset(Comm(), 12, edges, true);
}

void check_objective(const Dataset& dataset, const std::string& words) {
  INFO(words);
  const Settings settings = plain_settings("model.dim=3 walk.length=3 " + words);
  const auto similarity = make_similarity(similarity_spec(settings.model));
  Random random(2);
  if (similarity->learns_lambda) std::ranges::generate(similarity->lambda, [&] { return random.symmetric(1); });
  Batch batch;
  sampler_for(Comm(), settings, dataset)->draw(0, batch);
  const Block& block = batch.at(0);

  const Matrix<float> rows =
      random_matrix(std::ssize(block.anchors) + std::ssize(block.others), similarity->shape.width, random);
  const Matrix<float> d_rows = random_matrix(rows.rows, rows.cols, Random(3));
  Buffer<float> d_lambda(similarity->lambda.size(), 0);
  const double loss =
      make_objective(*similarity, loss_spec(settings.loss))->evaluate(block, row_pointers(rows), d_rows, d_lambda);

  Vectors point = widened(rows);
  Vectors lambda{{similarity->lambda.begin(), similarity->lambda.end()}};
  const auto formula = [&] { return loss_formula(settings, block, point, lambda[0]); };
  CHECK(loss == doctest::Approx(formula()).epsilon(1e-4));
  CHECK(gradient_error(point, widened(d_rows), formula) < 1e-3);
  if (similarity->learns_lambda) CHECK(gradient_error(lambda, {{d_lambda.begin(), d_lambda.end()}}, formula) < 1e-3);
}

TEST_CASE("every similarity, loss and layout of negatives has its formula's value and gradient") {
  const Dataset dataset = small_graph();
  for (const std::string& similarity : similarity_names()) {
    for (const std::string& loss : loss_names()) {
      const std::string model = fmt::format("model.similarity={} loss.kind={} loss.scale={} ", similarity, loss,
                                            loss == "gaussian" ? 1 : 1.5);
      check_objective(dataset,
                      model + "sample.batch=5 sample.group=1 sample.negatives=1 sample.exclude_neighbors=true");
      check_objective(dataset, model + "sample.batch=7 sample.group=3 sample.negatives=4");
      check_objective(dataset, model + "sample.batch=19 sample.group=16 sample.exclude_neighbors=true");
      check_objective(dataset, model + (loss == "gaussian" ? "sample.negatives=0"
                                                           : "method=deepwalk sample.batch=3 sample.group=3"));
      if (loss != "gaussian") check_objective(dataset, model + "method=deepwalk sample.batch=8 sample.group=8");
    }
  }
  check_objective(dataset, "method=deepwalk walk.hierarchical=true model.context=true sample.negatives=0");
}

TEST_CASE("every similarity and loss is right under each instruction set") {
  const Dataset dataset = small_graph();
  const std::vector<std::string> losses = loss_names();
  size_t turn = 0;
  on_every_target([&](Index width) {
    if (width != 17) return;
    for (const std::string& similarity : similarity_names()) {
      check_objective(dataset,
                      fmt::format("model.similarity={} loss.kind={} model.dim=17 sample.batch=2 sample.negatives=17",
                                  similarity, losses[turn++ % losses.size()]));
    }
  });
}

TEST_CASE("ipds subtracts its share of the coordinates") {
  const auto similarity = make_similarity(
      similarity_spec(plain_settings("model.similarity=ipds model.dim=4 model.negative_share=0.25").model));
  CHECK(similarity->lambda == Buffer<float>{1, 1, 1, -1});
  CHECK(!similarity->learns_lambda);
}

double score_of(const Similarity& similarity, View<const float> two_rows) {
  const Partition partition = Partition::even(Comm(), 2);
  return score_pairs(Comm(), {similarity, partition, two_rows, two_rows}, std::array{Arc{0, 1}})[0];
}

TEST_CASE("centring changes no score, and moves the mean of sips to the origin") {
  for (const std::string& name : similarity_names()) {
    INFO(name);
    const auto similarity = make_similarity(similarity_spec(plain_settings("model.similarity=" + name).model));
    const Matrix<float> rows = random_matrix(3, similarity->shape.width, Random(4));
    const Matrix<float> centred(rows.view());
    for (const Index row : {0, 1, 2}) similarity->centre(rows.row(2), centred.row(row));
    CHECK(score_of(*similarity, centred) == doctest::Approx(score_of(*similarity, rows)));
    if (name == "sips") CHECK(widened(centred.columns({0, 3}))[2] == Vector{0, 0, 0});
  }
}

TEST_CASE("hyperbolic distances of close points hold far from the origin") {
  for (const std::string name : {"poincare", "lorentz"}) {
    const auto similarity =
        make_similarity(similarity_spec(plain_settings("model.dim=2 model.similarity=" + name).model));
    const std::array<float, 4> points{10000, 0, 10100, 0};  // at radius 0.9999 of the ball
    CHECK(score_of(*similarity, {points.data(), 2, 2}) == doctest::Approx(std::asinh(1e4) - std::asinh(1.01e4)));
  }
}

}  // namespace
}  // namespace krein::test
