#pragma once

#include <deque>

#include "backend/device/sparse_layer.hpp"

namespace krein::device {

/// A linear map or MLP, as in model/network.hpp, which encodes each distinct node of a batch once. A rank that is alone
/// keeps the features on its card; among several, a step's come from their owners by way of the host.
class CardNetwork final : public CardEncoder {
 public:
  CardNetwork(const Recipe& recipe, Index width, State& state) : recipe_(recipe), width_(width) {
    std::vector<Index> widths = recipe.hidden;
    widths.push_back(width * recipe.sides);
    for (const Index outputs : widths) {
      const Index inputs = layers_.empty() ? recipe.inputs : layers_.back().weights.cols;
      layers_.emplace_back(state, "layer" + std::to_string(layers_.size()), inputs + 1, outputs);
    }
    if (recipe.peers == nullptr) upload(recipe.features);
  }

  SlotVectors forward(Index step, const FlatBatch& batch) override {
    const Chosen chosen = choose(step, batch);
    for (size_t l = 0; l < layers_.size(); ++l) {
      Layer& layer = layers_[l];
      const Weights& weights = layer.weights;
      const formula::Dropout dropout{l == 0 ? recipe_.input_dropout : recipe_.dropout, keys_.data(),
                                     formula::Dropout::first_unit_of(static_cast<Index>(l))};
      float* out = layer.output.resize(rows_ * weights.cols);
      if (is_sparse(l)) {
        sparse_.take(chosen, dropout, static_cast<Node>(recipe_.inputs));
        sparse_.forward(weights, out);
      } else {
        l == 0 ? activate(dense_.data(), chosen, -INFINITY, dropout, l)
               : activate(layers_[l - 1].output.data(), {rows_, nullptr}, 0, dropout, l);
        multiply<float>(
            {rows_, weights.cols, weights.rows, layer.input.data(), false, weights.value.data(), false, out});
      }
      const Index terms = is_sparse(l) ? sparse_.entries() : rows_ * weights.rows;
      flops += (l == 0 ? 4 : 6) * static_cast<double>(terms * weights.cols);
    }
    Node* places = places_.resize(batch.size());
    for_each(batch.size(), [=, nodes = nodes_, sides = static_cast<Node>(recipe_.sides)] KREIN_ON_CARD(Index i) {
      places[i] = (nodes.run_of[i] * sides) + (batch.slots[i] % sides);
    });
    return {layers_.back().output.data(), places, width_};
  }

  /// Each layer's output gives way to its gradient.
  void descend(Index step, double rate, const FlatBatch& batch, const float* d_slots) override {
    sum_by_node(batch, d_slots);
    const formula::AdamStep adam = formula::AdamStep::at(step, rate, recipe_.weight_decay);
    for (size_t l = layers_.size(); l-- > 0;) {
      Weights& weights = layers_[l].weights;
      const float* d_out = layers_[l].output.data();
      if (l > 0) go_back(l);
      if (is_sparse(l)) {
        weights.descend(recipe_.peers, adam, sparse_.weight_gradient(recipe_.peers, d_out, weights));
      } else {
        multiply<float>({weights.rows, weights.cols, rows_, layers_[l].input.data(), true, d_out, false,
                         weights.gradient.resize(weights.value.size())});
        weights.descend(recipe_.peers, adam);
      }
    }
  }

  // The stages are public, since nvcc takes no lambda from a private method.

  Chosen choose(Index step, const FlatBatch& batch) {
    nodes_ = node_runs_.sort(batch.slots, batch.size(), recipe_.nodes, static_cast<Node>(recipe_.sides));
    Chosen chosen{nodes_.count, nodes_.keys};
    if (recipe_.peers != nullptr) {
      const std::span<const Node> nodes = node_runs_.staged_keys();
      upload(recipe_.peers->features_of(nodes));
      chosen = {std::ssize(nodes), nullptr};
    }
    rows_ = chosen.count;
    std::uint32_t* keys = keys_.resize(rows_);
    for_each(rows_, [=, nodes = nodes_.keys, of_step = formula::DropoutKeys(recipe_.seed, step)] KREIN_ON_CARD(
                        Index i) { keys[i] = of_step.of(nodes[i]); });
    return chosen;
  }

  /// Sets a layer's input to dropout(max(chosen rows, floor)), and the constant.
  void activate(const float* from, Chosen chosen, float floor, formula::Dropout dropout, size_t layer) {
    const Index units = layers_[layer].weights.rows - 1;
    float* input = layers_[layer].input.resize(rows_ * (units + 1));
    for_each(rows_ * (units + 1), [=] KREIN_ON_CARD(Index i) {
      const Index row = i / (units + 1);
      const Index unit = i % (units + 1);
      if (unit == units || chosen[row] == kNone || !dropout.keeps(row, unit)) {
        input[i] = unit == units ? 1 : 0;
      } else {
        input[i] = dropout.gain() * formula::at_least(from[(chosen[row] * units) + unit], floor);
      }
    });
  }

  void sum_by_node(const FlatBatch& batch, const float* d_slots) {
    float* d_output = layers_.back().output.data();
    for_each(layers_.back().output.size(),
             [=, nodes = nodes_, width = width_, sides = recipe_.sides] KREIN_ON_CARD(Index i) {
               const Index node = i / width / sides;
               float sum = 0;
               for (Index at = nodes.starts[node]; at < nodes.starts[node + 1]; ++at) {
                 const Node slot = nodes.members[at];
                 if (batch.slots[slot] % sides == i / width % sides) sum += d_slots[(slot * width) + (i % width)];
               }
               d_output[i] = sum;
             });
  }

  /// From the gradient of this layer's output to that of the one before.
  void go_back(size_t l) {
    const Layer& layer = layers_[l];
    const Index units = layer.weights.rows - 1;
    float* d_input = layers_[l - 1].output.data();
    multiply<float>(
        {rows_, units, layer.weights.cols, layer.output.data(), false, layer.weights.value.data(), true, d_input});
    const float gain = formula::Dropout{recipe_.dropout}.gain();
    for_each(rows_ * units, [=, input = layer.input.data()] KREIN_ON_CARD(Index i) {
      d_input[i] = formula::gated(d_input[i], input[i + (i / units)], gain);
    });
  }

 private:
  struct Layer {
    Layer(State& state, const std::string& name, Index rows, Index cols) : weights(state, name, rows, cols) {}

    Weights weights;
    Array<float> input;  ///< with the constant
    Array<float> output;
  };

  bool is_sparse(size_t layer) const { return layer == 0 && recipe_.is_sparse; }

  void upload(const FeatureRows& features) {
    if (recipe_.is_sparse) return sparse_.upload(features.sparse);
    dense_.upload(features.dense);
  }

  const Recipe& recipe_;
  Index width_;
  std::deque<Layer> layers_;
  Array<float> dense_;
  SparseLayer sparse_;

  Runs node_runs_;
  Runs::View nodes_{};
  Index rows_ = 0;  ///< encoded in this step, some of them perhaps for no node
  Array<std::uint32_t> keys_;
  Array<Node> places_;
};

}  // namespace krein::device
