#pragma once

#include <numeric>

#include "backend/device/encoder.hpp"
#include "formula/dropout.hpp"

namespace krein::device {

/// The rows of the features that a step encodes.
struct Chosen {
  Index count;
  const Node* rows;  ///< padded with kNone; or null, for the first so many

  KREIN_PORTABLE Node operator[](Index i) const { return rows == nullptr ? static_cast<Node>(i) : rows[i]; }
};

/// The first layer of a network over sparse features.
class SparseLayer {
 public:
  /// The features that rows will be chosen from.
  void upload(const Ragged& features) {
    features_ = feature_array_.upload(features);
    longest_.resize(features.offsets.size());
    std::adjacent_difference(features.offsets.begin(), features.offsets.end(), longest_.begin());
    std::sort(longest_.begin() + 1, longest_.end(), std::greater<>());
    std::partial_sum(longest_.begin(), longest_.end(), longest_.begin());
  }

  /// Lists the chosen rows' entries, each row's with the constant input last. One that is dropped has no column, nor
  /// have those that fill the room which the longest rows would take.
  void take(Chosen chosen, formula::Dropout dropout, Node constant) {
    rows_ = chosen.count;
    Index* offsets = offsets_.resize(rows_ + 1);
    for_each(rows_ + 1, [=, from = features_] KREIN_ON_CARD(Index i) {
      const Node row = i == 0 ? kNone : chosen[i - 1];
      offsets[i] = row == kNone ? 0 : from.offsets[row + 1] - from.offsets[row] + 1;
    });
    accumulate(offsets, rows_ + 1);

    Node* columns = columns_.assign(longest_[rows_] + rows_, kNone);
    float* values = values_.resize(columns_.size());
    Node* owners = owners_.resize(columns_.size());
    for_each(rows_, [=, from = features_] KREIN_ON_CARD(Index i) {
      for (Index at = offsets[i]; at < offsets[i + 1]; ++at) {
        const Index entry = from.offsets[chosen[i]] + at - offsets[i];
        const bool is_constant = at + 1 == offsets[i + 1];
        if (!is_constant && !dropout.keeps(i, from.columns[entry])) continue;
        columns[at] = is_constant ? constant : from.columns[entry];
        values[at] = is_constant ? 1 : dropout.gain() * from.value(entry);
        owners[at] = static_cast<Node>(i);
      }
    });
  }

  void forward(const Weights& layer, float* out) {
    for_each(rows_ * layer.cols, [=, width = layer.cols, weights = layer.value.data(), offsets = offsets_.data(),
                                  columns = columns_.data(), values = values_.data()] KREIN_ON_CARD(Index i) {
      float sum = 0;
      for (Index at = offsets[i / width]; at < offsets[(i / width) + 1]; ++at) {
        if (columns[at] != kNone) sum += values[at] * weights[(columns[at] * width) + (i % width)];
      }
      out[i] = sum;
    });
  }

  /// Sets the layer's gradient, and returns the inputs that it has rows for: those that any rank's step touches.
  const Node* weight_gradient(Peers* peers, const float* d_out, Weights& layer) {
    const Runs::View runs = by_input_.sort(columns_.data(), columns_.size(), layer.rows + 1);
    const Node* touched = peers == nullptr ? runs.keys : touched_.upload(peers->unite(by_input_.staged_keys()));
    float* gradient = layer.gradient.resize((peers == nullptr ? runs.count : touched_.size()) * layer.cols);
    for_each(layer.gradient.size(),
             [=, width = layer.cols, values = values_.data(), owners = owners_.data()] KREIN_ON_CARD(Index i) {
               const Node input = touched[i / width];
               const Index own = touched == runs.keys ? i / width : lower_bound(runs.keys, 0, runs.count, input);
               float sum = 0;
               if (input != kNone && own < runs.count && runs.keys[own] == input) {
                 for (Index at = runs.starts[own]; at < runs.starts[own + 1]; ++at)
                   sum += values[runs.members[at]] * d_out[(owners[runs.members[at]] * width) + (i % width)];
               }
               gradient[i] = sum;
             });
    return touched;
  }

  /// At most.
  Index entries() const { return columns_.size(); }

 private:
  RaggedArray feature_array_;
  RaggedArray::View features_{};
  std::vector<Index> longest_;  ///< the entries of the longest 0, 1, 2... rows together

  Index rows_ = 0;
  Array<Index> offsets_;
  Array<Node> columns_, owners_, touched_;
  Array<float> values_;
  Runs by_input_;
};

}  // namespace krein::device
