#pragma once

#include <map>

#include "backend/device/interface.hpp"
#include "backend/device/runs.hpp"
#include "formula/updates.hpp"

namespace krein::device {

/// By the names of the model's tensors.
using State = std::map<std::string, Array<float>*>;

/// A matrix that every card holds whole, trained by Adam. Ranks sum their gradients and then take the same step.
class Weights {
 public:
  Weights(State& state, const std::string& name, Index height, Index width) : rows(height), cols(width) {
    state.insert({{name, &value}, {name + "_mean", &mean_}, {name + "_square", &square_}});
    for (Array<float>* array : {&value, &mean_, &square_}) array->resize(rows * cols);
  }

  /// With `touched`, the gradient has a row for each of those rows, and the others stay as they are.
  void descend(Peers* peers, formula::AdamStep step, const Node* touched = nullptr) {
    if (peers != nullptr) {
      const std::span<float> sum = gradient.staged();
      peers->sum(sum);
      gradient.upload(sum);
    }
    const formula::AdamState state{mean_.data(), square_.data(), value.data()};
    for_each(gradient.size(), [=, width = cols, slopes = gradient.data()] KREIN_ON_CARD(Index i) {
      if (touched == nullptr) return step.move(state, i, slopes[i]);
      if (touched[i / width] != kNone) step.move(state, (touched[i / width] * width) + (i % width), slopes[i]);
    });
  }

  const Index rows;
  const Index cols;
  Array<float> value;
  Array<float> gradient;

 private:
  Array<float> mean_, square_;
};

}  // namespace krein::device
