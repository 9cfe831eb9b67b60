#include "model/classifier.hpp"
#include "model/encoder.hpp"
#include "model/neighborhood.hpp"
#include "solve/reference.hpp"
#include "support/training.hpp"

namespace krein::test {
namespace {

constexpr Index kNodes = 30;
constexpr Index kFeatures = 7;
constexpr Index kWidth = 3;

/// S x, by a plain loop.
Matrix<double> convolved(const Graph& graph, Matrix<double> x) {
  const std::vector<double> degrees = graph.degrees();
  const auto normalize = [&](View<double> rows) {
    for (Index i = 0; i < rows.rows; ++i) {
      for (double& value : rows.row(i)) value /= std::sqrt(1 + degrees[i]);
    }
  };
  normalize(x);
  Matrix<double> sums = graph.times(x);
  std::ranges::transform(sums.flat(), x.flat(), sums.data, std::plus());
  normalize(sums);
  return sums;
}

Matrix<double> through(View<const float> layer, View<const double> x, double floor) {
  Matrix<double> out(x.rows, layer.cols);
  for (Index i = 0; i < out.rows; ++i) {
    for (Index j = 0; j < out.cols; ++j) {
      double sum = layer(x.cols, j);
      for (Index k = 0; k < x.cols; ++k) sum += x(i, k) * layer(k, j);
      out(i, j) = std::max(floor, sum);
    }
  }
  return out;
}

/// Adam's first step moves each weight against the sign of its gradient, which `loss` gives by finite differences.
template <class Loss, class Step>
void check_descent(const std::vector<View<float>>& weights, const Loss& loss, const Step& step) {
  std::vector<std::pair<float*, double>> slopes;
  std::vector<float> before;
  for (const View<float>& matrix : weights) {
    for (float& weight : matrix.flat()) {
      const double here = loss();
      before.push_back(std::exchange(weight, weight + 1e-3F));
      slopes.emplace_back(&weight, (loss() - here) / 1e-3);
      weight = before.back();
    }
  }
  step();
  Index checked = 0;
  for (size_t i = 0; i < slopes.size(); ++i) {
    if (std::abs(slopes[i].second) < 0.05) continue;
    CHECK((*slopes[i].first - before[i]) * slopes[i].second < 0);
    ++checked;
  }
  CHECK(checked > std::ssize(slopes) / 2);
}

TEST_CASE("the convolution is Kipf and Welling's, forwards and backwards, from sparse or dense features") {
  const Graph graph = with_weights({kNodes, random_edges(kNodes, 40, 1)});

  Dataset whole = graph.on(Comm());
  add_features(whole, kFeatures, false);
  const Matrix<float> pulls = random_matrix(kNodes, kWidth, Random(2));
  for (const bool sparse : {false, true}) {
    const Threads threads(sparse ? 5 : 1);
    Dataset dataset = graph.on(world());
    add_features(dataset, kFeatures, sparse);
    const auto made = make_encoder(world(), {.name = "gcn", .hidden = {5}, .rate = 1e-2}, {kWidth, 1}, Manifold::kFlat);
    Encoder& encoder = *made;
    encoder.begin(dataset, nullptr);
    Tensors tensors;
    encoder.list_tensors(tensors);
    std::erase_if(tensors, [](const Tensor& tensor) { return !tensor.is_weight; });
    const auto reference = [&] {
      Matrix<double> x(kNodes, kFeatures);
      std::ranges::copy(whole.features.dense.flat(), x.data);
      return convolved(
          graph, through(tensors[1].rows, through(tensors[0].rows, convolved(graph, std::move(x)), 0), -HUGE_VAL));
    };
    CHECK(largest_difference(gathered(world(), Matrix<float>(encoder.encode_owned())), reference()) < 1e-5);

    // Each rank asks about nodes of all ranks.
    std::vector<Node> slots;
    for (Index node = world().rank(); node < kNodes; node += world().size()) slots.push_back(node);
    std::vector<const float*> rows(slots.size());
    encoder.forward(0, slots, rows);
    const Matrix<double> expected = reference();
    Matrix<float> d_rows(std::ssize(slots), kWidth);
    for (Index i = 0; i < d_rows.rows; ++i) {
      CHECK(largest_difference(View<const float>(rows[i], 1, kWidth), expected.slice({slots[i], slots[i] + 1})) < 1e-5);
      std::ranges::copy(pulls.row(slots[i]), &d_rows(i, 0));
    }
    encoder.backward(d_rows);
    check_descent(
        {tensors[0].rows, tensors[1].rows},
        [&] { return std::inner_product(pulls.data, pulls.data + (kNodes * kWidth), reference().data, 0.0); },
        [&] { encoder.update(0, 1); });
  }
}

TEST_CASE("a hub's sampled row is short, keeps its own entry, and is its whole row on average") {
  constexpr Index kMost = 4;
  constexpr int kDraws = 4000;
  SparseRows whole;
  Random random(1);
  for (const Index degree : {kNodes, Index{1}, kMost + 1, kMost + 2}) {
    for (Node node = 0; node < degree; ++node) whole.add(node, static_cast<float>(std::pow(random.uniform(), 4)));
    whole.end_row();
  }
  Matrix<double> means(whole.rows(), kNodes);
  SparseRows sampled;
  for (int draw = 0; draw < kDraws; ++draw) {
    sample_neighbors(whole, kMost, draw, sampled);
    for (Index row = 0; row < whole.rows(); ++row) {
      REQUIRE(sampled.degree(row) == std::min(whole.degree(row), kMost + 1));
      REQUIRE(sampled.values[sampled.offsets[row]] == whole.values[whole.offsets[row]]);
      for (auto [entry, end] = sampled.range(row); entry < end; ++entry)
        means(row, sampled.columns[entry]) += sampled.values[entry] / kDraws;
    }
  }
  for (Index row = 0; row < whole.rows(); ++row) {
    for (auto [entry, end] = whole.range(row); entry < end; ++entry)
      CHECK(std::abs(means(row, whole.columns[entry]) - whole.values[entry]) < 0.05);
  }
}

TEST_CASE("the label loss has the gradients of its value, for one label a node or several") {
  for (const bool multiple : {false, true}) {
    const Threads threads(multiple ? 3 : 7);
    Dataset dataset = path(kNodes).on(world());
    dataset.labels.classes = {"a", "b", "c"};
    for (Index node = dataset.nodes.owned().begin; node < dataset.nodes.owned().end; ++node) {
      dataset.labels.of_node.add(node % 2);
      if (multiple && node % 3 == 0) dataset.labels.of_node.add(2);
      dataset.labels.of_node.end_row();
    }
    LabelLoss term(world(), {.weight = 80, .batch = 40}, dataset, kWidth);
    const View<float> weights = term.weights().value();
    weights.slice({0, kWidth}).copy_from(random_matrix(kWidth, 3, Random(3)));
    const Matrix<float> vectors = random_matrix(kNodes, kWidth, Random(4));
    const std::span<const Node> drawn = term.draw(0);
    std::vector<const float*> rows;
    for (const Node node : drawn) rows.push_back(&vectors(node, 0));
    Matrix<float> d_rows(std::ssize(drawn), kWidth);
    const auto loss = [&] { return term.evaluate(rows, d_rows); };
    for (Index i = 0; i < d_rows.rows; ++i) {
      vectors(drawn[i], 1) += 0.01F;
      const double above = loss();
      vectors(drawn[i], 1) -= 0.02F;
      const double slope = (above - loss()) / 0.02;
      CHECK(std::abs(slope - d_rows(i, 1)) < 0.02);
    }
    check_descent(
        {weights}, [&] { return world().sum(loss()); },
        [&] {
          loss();
          term.weights().update({0, 1e-2, 0});
        });
    CHECK(term.classifier().multiple == multiple);
  }
}

}  // namespace
}  // namespace krein::test
