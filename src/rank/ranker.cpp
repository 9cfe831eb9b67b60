#include "rank/ranker.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "core/footprint.hpp"
#include "core/random.hpp"
#include "kernel/vector.hpp"
#include "model/layer_weights.hpp"
#include "model/network.hpp"
#include "rank/featurizer.hpp"

namespace krein {
namespace {

/// More units, layers or passes only learned the held-out edges by heart.
constexpr std::array<Index, 2> kWidths{32, 1};
constexpr double kPasses = 6;
constexpr double kLeastSteps = 50;
constexpr Index kRowsPerStep = 1536;
constexpr double kRate = 0.01;
constexpr double kDecay = 0.01;

/// About where the fixed sum puts a list's level, and how hard that is drawn towards its aim.
constexpr float kFirstLevel = 5;
constexpr float kLevel = 0.02F;

/// One list's part of the loss: for each true pair, the softmax loss against all the false ones. A softmax leaves the
/// level of a list's scores free, so that is drawn towards the anchor's degree, which makes anchors comparable.
void add_gradient(std::span<float> scores, std::span<const std::uint8_t> is_true, std::span<const float> weights,
                  float level, std::span<float> gradient) {
  const float most = kernel::maximum(scores);
  kernel::exponentiate(scores, scores, most);
  float rivals = 1e-20F;
  for (size_t i = 0; i < scores.size(); ++i) rivals += is_true[i] != 0 ? 0 : weights[i] * scores[i];
  float push = kLevel * (most + std::log(rivals) - level);
  for (size_t i = 0; i < scores.size(); ++i) {
    if (is_true[i] == 0) continue;
    const float lost = rivals / (rivals + scores[i]);
    gradient[i] = -weights[i] * lost;
    push -= gradient[i];
  }
  for (size_t i = 0; i < scores.size(); ++i) {
    if (is_true[i] == 0) gradient[i] = push * weights[i] * scores[i] / rivals;
  }
}

}  // namespace

Ranker::Ranker(std::span<const float> prior) : inputs_(kInputRows, std::ssize(prior)) {
  std::ranges::copy(prior, inputs_.row(kPrior).begin());
  Index inputs = width();
  for (const Index width : kWidths) layers_.emplace_back(std::exchange(inputs, width) + 1, width);
}

void Ranker::fit_inputs(View<const float> features) const {
  std::vector<double> sums(features.cols);
  std::vector<double> squares(features.cols);
  for (Index row = 0; row < features.rows; ++row) {
    for (Index feature = 0; feature < features.cols; ++feature) {
      sums[feature] += features(row, feature);
      squares[feature] += double{features(row, feature)} * features(row, feature);
    }
  }
  for (Index feature = 0; feature < features.cols; ++feature) {
    const double mean = sums[feature] / real(features.rows);
    const double variance = (squares[feature] / real(features.rows)) - (mean * mean);
    inputs_(kShift, feature) = static_cast<float>(mean);
    // A feature that never varied says nothing, whatever it may be later. The first also marks the ranker as fitted.
    inputs_(kFactor, feature) =
        static_cast<float>(variance > 1e-12 ? 1 / std::sqrt(variance) : (feature == 0 ? 1e-20 : 0));
  }
}

void Ranker::standardize(View<float> features) const {
  parallel_ranges(features.rows, [&](Range rows, int /*thread*/) {
    for (Index row = rows.begin; row < rows.end; ++row) {
#pragma omp simd
      for (Index feature = 0; feature < features.cols; ++feature)
        features(row, feature) = (features(row, feature) - inputs_(kShift, feature)) * inputs_(kFactor, feature);
    }
  });
}

Buffer<float> Ranker::score(Features& features) const {
  standardize(features.dense);
  Matrix<float> corrections;
  encode(Layers(layers_.begin(), layers_.end()), features, corrections);
  Buffer<float> scores(corrections.rows);
  for (Index row = 0; row < corrections.rows; ++row)
    scores[row] = corrections(row, 0) + kernel::dot(features.dense.row(row), inputs_.row(kPrior));
  return scores;
}

Buffer<float> Ranker::score_lists(const Examples& examples, std::span<const Index> lists) const {
  Features some{width()};
  for (const Index list : lists) {
    const Index first = some.dense.rows;
    some.dense.resize(first + examples.range(list).size(), width());
    some.dense.slice({first, some.dense.rows}).copy_from(examples.features.slice(examples.range(list)));
  }
  const Buffer<float> packed = score(some);
  Buffer<float> scores(examples.features.rows, 0);
  auto next = packed.begin();
  for (const Index list : lists)
    next = std::ranges::copy_n(next, examples.range(list).size(), scores.begin() + examples.offsets[list]).in;
  return scores;
}

Buffer<float> Ranker::fit(const Examples& examples, std::span<const Index> order, Index held, Index seed) {
  fit_inputs(examples.features);
  Dataset batch;
  batch.features.dim = examples.features.cols;
  LayerWeights weights(Comm(), batch, {kWidths.begin(), kWidths.end()}, seed);
  weights.layers().back().fill(0);
  const std::unique_ptr<Network> network = make_network(false);

  Index longest = kRowsPerStep;
  for (Index list = 0; list < examples.lists(); ++list) longest = std::max(longest, examples.range(list).size());
  batch.features.dense = Matrix<float>(longest, examples.features.cols);
  const View<float> features = batch.features.dense;
  Matrix<float> gradient(longest, 1);
  Buffer<float> scores;
  Buffer<float> held_scores;
  const auto keep = [&] {
    for (size_t i = 0; i < layers_.size(); ++i) layers_[i].copy_from(weights.layers()[i]);
  };

  const auto steps = static_cast<Index>(std::max(kLeastSteps, kPasses * real(examples.features.rows) / real(longest)));
  const Index rejoin_at = steps * 2 / 3;
  for (Index step = 0, drawn = 0; step < steps; ++step) {
    if (step == rejoin_at) {
      keep();
      held_scores = score_lists(examples, order.last(held));
    }
    const Index pool = std::ssize(order) - (step < rejoin_at ? held : 0);
    std::vector<Range> taken;
    for (Index rows = 0;; ++drawn) {
      const Index list = order[Permutation(pool, Random(seed, Purpose::kQueries, drawn / pool))(drawn % pool)];
      const Range range = examples.range(list);
      if (rows + range.size() > longest) break;
      features.slice({rows, rows + range.size()}).copy_from(examples.features.slice(range));
      standardize(features.slice({rows, rows + range.size()}));
      rows += taken.emplace_back(range).size();
    }

    const View<const float> corrections = network->forward(weights.layers(), batch.features, {0, longest}, {});
    gradient.fill(0);
    Index row = 0;
    for (const Range range : taken) {
      scores.resize(range.size());
      for (Index i = 0; i < range.size(); ++i)
        scores[i] = corrections(row + i, 0) + kernel::dot(features.row(row + i), inputs_.row(kPrior));
      const auto part = [&](const auto& all) { return std::span(all).subspan(range.begin, range.size()); };
      add_gradient(scores, part(examples.is_true), part(examples.weights),
                   kFirstLevel + (std::numbers::ln2_v<float> * examples.features(range.begin, kOwnDegree)),
                   gradient.flat().subspan(row, range.size()));
      row += range.size();
    }
    network->backward(gradient);
    weights.update({step, kRate * real(steps - step) / real(steps), kDecay}, *network);
  }
  keep();
  return held_scores;
}

Tensors Ranker::tensors() const {
  Tensors tensors{{"ranker/inputs", inputs_, false, true}};
  for (size_t i = 0; i < layers_.size(); ++i)
    tensors.push_back({fmt::format("ranker/layer{}", i), layers_[i], false, true});
  return tensors;
}

void Ranker::copy_from(const Ranker& other) const {
  inputs_.copy_from(other.inputs_);
  for (size_t i = 0; i < layers_.size(); ++i) layers_[i].copy_from(other.layers_[i]);
}

void Ranker::save(io::Hdf5Writer& file) const {
  for (const Tensor& tensor : tensors()) file.write_root_rows<float>(tensor.name, tensor.rows);
}

void Ranker::load(const io::Hdf5Reader& file) const {
  for (const Tensor& tensor : tensors()) file.read_rows(tensor.name, 0, tensor.rows);
}

}  // namespace krein
