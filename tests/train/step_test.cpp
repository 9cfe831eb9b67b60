#include "backend/step.hpp"

#include <cmath>

#include "kernel/neural.hpp"
#include "plan/plan.hpp"
#include "support/formulas.hpp"
#include "support/graphs.hpp"
#include "support/training.hpp"
#include "support/world.hpp"

namespace krein::test {
namespace {

constexpr Index kNodes = 30;
constexpr Index kFeatures = 11;

struct Learner {
  Settings settings;
  Dataset dataset;
  Tower tower;
  Step step{tower};

  static Dataset graph(const Comm& comm, bool sparse) {
    Dataset dataset = make_dataset(comm, kNodes, random_edges(kNodes, 80, 1));
    add_features(dataset, kFeatures, sparse);
    return dataset;
  }

  Learner(const Comm& comm, const std::string& words, bool sparse)
      : settings(plain_settings(words)), dataset(graph(comm, sparse)), tower(comm, make_plan(settings).towers.front()) {
    tower.begin(dataset);
  }

  Tensors tensors() const {
    Tensors all;
    tower.list_tensors(all);
    return all;
  }

  Vectors tensor(const std::string& name) const { return tensor_named(tensors(), name); }

  /// After one step, Adam's mean is a known multiple of the gradient.
  Vectors first_gradient(const std::string& name) const {
    Vectors gradient = tensor(name + "_mean");
    for (Vector& row : gradient) {
      for (double& value : row) value /= 1 - kernel::AdamStep::kBeta1;
    }
    return gradient;
  }
};

/// Three blocks, so that a fourth rank has none.
Batch three_blocks(const Learner& alone, Index step) {
  Batch blocks;
  for (Index i = 0; i < 3; ++i) {
    Batch batch;
    sampler_for(Comm(), alone.settings, alone.dataset)->draw((3 * step) + i, batch);
    blocks.push_back(batch.at(0));
  }
  return blocks;
}

TEST_CASE("a step's gradient is that of the whole formula, with and without context vectors") {
  for (const bool sparse : {false, true}) {
    for (const std::string words :
         {"model.context=false", "model.context=true", "model.context=true method=deepwalk"}) {
      INFO(words, ", sparse ", sparse);
      Learner learner(Comm(), "model.encoder=mlp model.hidden=[6] model.similarity=wips " + words, sparse);
      // Biases start at zero, which would leave a node without features on the ReLU's corner.
      for (float& bias : learner.tensors().front().rows.row(kFeatures)) bias = 0.1F;
      std::vector<Vectors> layers{learner.tensor("layer0"), learner.tensor("layer1")};
      Vectors lambda = learner.tensor("lambda");
      const Vectors x = widened(Learner::graph(Comm(), false).features.dense);
      const Batch batch = three_blocks(learner, 0);
      const auto formula = [&] {
        double loss = 0;
        for (const Block& block : batch) {
          Vectors rows;
          for (const Node node : block.anchors) rows.emplace_back(perceptron_formula(layers, x[node])).resize(4);
          for (const Node node : block.others) {
            const Vector y = perceptron_formula(layers, x[node]);
            rows.emplace_back(y.end() - 4, y.end());
          }
          loss += loss_formula(learner.settings, block, rows, lambda[0]);
        }
        return loss;
      };
      CHECK(learner.step.gradient(0, batch) == doctest::Approx(formula()).epsilon(1e-4));
      learner.step.update(0, 1);
      CHECK(gradient_error(layers[0], learner.first_gradient("layer0"), formula) < 1e-3);
      CHECK(gradient_error(layers[1], learner.first_gradient("layer1"), formula) < 1e-3);
      CHECK(gradient_error(lambda, learner.first_gradient("lambda"), formula) < 1e-3);
    }
  }
}

TEST_CASE("a sum gives vectors of their own to the nodes that lack features, and to no others") {
  Learner learner(Comm(), "model.encoder=linear model.own_vectors=missing", false);
  learner.dataset.features.is_missing.assign(kNodes, 0);
  for (Index node = 0; node < kNodes; node += 2) learner.dataset.features.is_missing[node] = 1;
  learner.tower.begin(learner.dataset);
  for (Index step = 0; step < 10; ++step) {
    const Batch batch = three_blocks(learner, step);
    learner.step.gradient(step, batch);
    learner.step.update(step, 1);
  }
  const Vectors by_features = widened(learner.tower.encoder->infer(learner.dataset.features, nullptr));
  const Vectors outputs = widened(learner.tower.finish());
  for (Index node = 0; node < kNodes; ++node) CHECK((outputs[node] == by_features[node]) == (node % 2 == 1));
}

TEST_CASE("a table's first step moves each row against its summed gradient, and no other row") {
  Learner learner(Comm(), "model.context=true sample.batch=4", false);
  const Batch batch = three_blocks(learner, 0);
  Vectors table = learner.tensor("table");
  learner.step.gradient(0, batch);
  learner.step.update(0, 1);
  Vectors gradient = learner.tensor("table");
  const Vectors memory = learner.tensor("table_memory");
  for (Index node = 0; node < kNodes; ++node) {
    for (size_t k = 0; k < 8; ++k) {
      CHECK((memory[node][k / 4] > 0 || gradient[node][k] == table[node][k]));
      gradient[node][k] =
          (table[node][k] - gradient[node][k]) * std::sqrt(memory[node][k / 4]) / *learner.settings.train.rate;
    }
  }
  CHECK(gradient_error(table, gradient, [&] {
          double loss = 0;
          for (const Block& block : batch) {
            Vectors rows;
            for (const Node node : block.anchors) rows.emplace_back(table[node].begin(), table[node].begin() + 4);
            for (const Node node : block.others) rows.emplace_back(table[node].begin() + 4, table[node].end());
            loss += loss_formula(learner.settings, block, rows, {});
          }
          return loss;
        }) < 1e-3);
}

void check_against_one_process(const std::string& words, bool sparse) {
  INFO(words, ", sparse ", sparse);
  Learner alone(Comm(), words, sparse);
  std::vector<Batch> batches;
  Vector losses;
  for (Index step = 0; step < 3; ++step) {
    losses.push_back(alone.step.gradient(step, batches.emplace_back(three_blocks(alone, step))));
    alone.step.update(step, 1);
  }
  const Threads threads(2);
  Learner spread(world(), words, sparse);
  for (Index step = 0; step < 3; ++step) {
    Batch mine;
    for (Index block = 0; block < 3; ++block) {
      if ((block + step) % world().size() == world().rank()) mine.push_back(batches[step][block]);
    }
    CHECK(world().sum(spread.step.gradient(step, mine)) == doctest::Approx(losses[step]).epsilon(1e-4));
    spread.step.update(step, 1);
  }
  for (const Tensor& tensor : spread.tensors()) {
    INFO(tensor.name);
    const Matrix<float> all = gathered(world(), tensor.rows);
    const Index rows = tensor.is_replicated ? tensor.rows.rows : all.rows;
    CHECK(relative_error(widened(all.slice({0, rows})), alone.tensor(tensor.name)) < 1e-3);
    if (tensor.is_replicated) CHECK(widened(all.slice({0, rows})) == widened(tensor.rows));
  }
}

TEST_CASE("ranks and threads that share a batch end where one process does, and replicas agree to the bit") {
  for (const std::string method : {"method=link ", "method=deepwalk model.context=true "}) {
    for (const bool sparse : {false, true}) {
      check_against_one_process(method + "model.encoder=linear model.similarity=sips", sparse);
      check_against_one_process(method + "model.encoder=gcn model.hidden=[5] model.own_vectors=all", sparse);
      check_against_one_process(
          method +
              "model.encoder=mlp model.hidden=[9,5] model.similarity=wips model.dropout=0.3 model.input_dropout=0.2",
          sparse);
    }
    check_against_one_process(method + "model.similarity=wips train.weight_decay=0.1", false);
    check_against_one_process(method + "model.similarity=kl loss.kind=ranking", false);
    check_against_one_process(method + "model.similarity=poincare loss.kind=softmax", false);
  }
}

}  // namespace
}  // namespace krein::test
