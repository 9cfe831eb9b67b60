#include "model/network.hpp"

#include <cmath>

#include "kernel/gemm.hpp"
#include "support/formulas.hpp"
#include "support/graphs.hpp"
#include "support/training.hpp"
#include "support/world.hpp"

namespace krein::test {
namespace {

using Widths = std::vector<Index>;  // of the input, the hidden layers and the output

Features as_features(View<const float> rows, bool sparse) {
  Features features{rows.cols, sparse, sparse ? Matrix<float>() : Matrix<float>(rows)};
  for (Index row = 0; row < rows.rows && sparse; ++row) {
    for (Node column = 0; column < rows.cols; ++column) {
      if (rows(row, column) != 0) features.sparse.add(column, rows(row, column));
    }
    features.sparse.end_row();
  }
  return features;
}

std::vector<Matrix<float>> random_layers(const Widths& widths) {
  std::vector<Matrix<float>> layers;
  for (size_t l = 0; l + 1 < widths.size(); ++l) {
    layers.push_back(random_matrix(widths[l] + 1, widths[l + 1], Random(l), 2 / std::sqrt(widths[l])));
  }
  return layers;
}

std::vector<std::uint32_t> random_keys(Index rows) {
  std::vector<std::uint32_t> keys(rows);
  std::ranges::generate(keys, [random = Random(5)]() mutable { return static_cast<std::uint32_t>(random.bits()); });
  return keys;
}

/// What dropout multiplies one layer's inputs by, read off a network that feeds that layer ones and passes them on.
Vectors masks_of(Widths widths, size_t layer, bool sparse, const DropoutPlan& dropout) {
  widths.resize(layer + 1);
  widths.push_back(widths.back());
  const std::vector<Matrix<float>> layers = random_layers(widths);
  for (const Matrix<float>& weights : layers) weights.fill(0);
  if (layer > 0) std::ranges::fill(layers[layer - 1].row(widths[layer - 1]), 1.0F);
  for (Index unit = 0; unit < widths.back(); ++unit) layers.back()(unit, unit) = 1;
  const Matrix<float> ones(std::ssize(dropout.keys), widths[0]);
  ones.fill(1);
  return widened(
      make_network(false)->forward({layers.begin(), layers.end()}, as_features(ones, sparse), {0, ones.rows}, dropout));
}

/// One pass there and back, for the loss sum(output * d_output).
struct Pass {
  Matrix<float> input;
  Matrix<float> d_output;
  std::vector<Matrix<float>> layers;
  std::vector<Matrix<float>> gradients;
  Vectors output;

  Pass(Network& network, const Widths& widths, Index rows, bool sparse, const DropoutPlan& dropout)
      : input(random_matrix(rows, widths[0], Random(rows))),
        d_output(random_matrix(rows, widths.back(), Random(7))),
        layers(random_layers(widths)),
        gradients(random_layers(widths)) {
    for (float& value : input.flat()) value = std::abs(value) < 0.5F ? 0 : value;
    const Features features = as_features(input, sparse);
    output = widened(network.forward({layers.begin(), layers.end()}, features, {0, rows}, dropout));
    std::vector<Node> touched(widths[0] + 1);
    std::iota(touched.begin(), touched.end(), 0);
    network.backward(d_output);
    for (size_t l = 0; l < gradients.size(); ++l) {
      network.weight_gradient(l, touched, [&](Range some, Range cols, View<const float> tile) {
        gradients[l].slice(some).columns(cols).copy_from(tile);
      });
    }
  }
};

void check_pass(Network& network, const Widths& widths, Index rows, bool sparse, float rate) {
  INFO(widths.size(), " widths, ", rows, " rows, sparse ", sparse, ", dropout ", rate);
  const std::vector<std::uint32_t> keys = random_keys(rows);
  const DropoutPlan dropout{rate / 2, rate, keys};
  const Pass pass(network, widths, rows, sparse, dropout);

  std::vector<Vectors> layers;
  std::vector<Vectors> masks(rows);
  for (const Matrix<float>& weights : pass.layers) {
    const Vectors mask = masks_of(widths, layers.size(), sparse, dropout);
    for (Index row = 0; row < rows; ++row) masks[row].push_back(mask[row]);
    layers.push_back(widened(weights));
  }
  Vectors output(rows);
  const Vectors input = widened(pass.input);
  const auto loss = [&] {
    double sum = 0;
    for (Index row = 0; row < rows; ++row) {
      output[row] = perceptron_formula(layers, input[row], masks[row]);
      sum += std::inner_product(output[row].begin(), output[row].end(), &pass.d_output(row, 0), 0.0);
    }
    return sum;
  };
  loss();
  CHECK(relative_error(pass.output, output) < 1e-5);
  for (size_t l = 0; l < layers.size(); ++l) CHECK(gradient_error(layers[l], widened(pass.gradients[l]), loss) < 1e-3);
}

TEST_CASE("a network of any depth has its formula's output and gradient, as its batches shrink and grow") {
  for (const Widths& widths : {Widths{7, 3}, {7, 18, 3}, {7, 9, 6, 5, 3}}) {
    for (const bool sparse : {false, true}) {
      for (const float rate : {0.0F, 0.4F}) {
        const auto network = make_network(false);
        for (const Index rows : {20, 3, 0, 37}) check_pass(*network, widths, rows, sparse, rate);
      }
    }
  }
}

TEST_CASE("so does one of several tiles, on several threads") {
  const Threads threads(3);
  for (const bool sparse : {false, true}) {
    check_pass(*make_network(false), {4, 600, 2}, 18, sparse, 0.4F);
    check_pass(*make_network(false), {4, 5, 2}, 900, sparse, 0.4F);
  }
}

TEST_CASE("a sparse gradient that is summed in bands of rows is the dense one") {
  const Pass dense(*make_network(false), {6, 600}, 1500, false, {});
  const Pass sparse(*make_network(false), {6, 600}, 1500, true, {});
  CHECK(relative_error(widened(sparse.gradients[0]), widened(dense.gradients[0])) < 1e-5);
}

TEST_CASE("dropout drops its share, keeps the mean, and is independent between layers") {
  const std::vector<std::uint32_t> keys = random_keys(400);
  for (const bool sparse : {false, true}) {
    const Vectors first = masks_of({50, 50, 50}, 0, sparse, {0.2F, 0.5F, keys});
    const Vectors second = masks_of({50, 50, 50}, 1, sparse, {0.2F, 0.5F, keys});
    std::vector<double> kept(4);
    double mean = 0;
    for (size_t row = 0; row < keys.size(); ++row) {
      for (size_t unit = 0; unit < 50 && world().is_root(); ++unit) {
        ++kept[(first[row][unit] > 0 ? 2 : 0) + (second[row][unit] > 0 ? 1 : 0)];
      }
      mean += std::inner_product(first[row].begin(), first[row].end(), second[row].begin(), 0.0) / (400 * 50);
    }
    check_frequencies(kept, {0.1, 0.1, 0.4, 0.4});
    CHECK(std::abs(mean - 1) < 0.04);
  }
}

TEST_CASE("bf16 stays near float" * doctest::skip(!kernel::has_bf16())) {
  const std::vector<std::uint32_t> keys = random_keys(100);
  for (const bool sparse : {false, true}) {
    const Pass exact(*make_network(false), {31, 300, 40, 9}, 100, sparse, {0.1F, 0.3F, keys});
    const Pass rounded(*make_network(true), {31, 300, 40, 9}, 100, sparse, {0.1F, 0.3F, keys});
    CHECK(relative_error(rounded.output, exact.output) < 0.01);
    // Rounding switches a few units on or off, which the gradients feel more.
    for (const size_t l : {0, 1, 2}) {
      CHECK(relative_error(widened(rounded.gradients[l]), widened(exact.gradients[l])) < 0.1);
    }
  }
}

}  // namespace
}  // namespace krein::test
