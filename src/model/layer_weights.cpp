#include "model/layer_weights.hpp"

#include <cmath>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/random.hpp"

namespace krein {
namespace {

void mark(Buffer<Index>& marks, std::span<const Node> columns) {
  for (const Node column : columns) marks[column / 64] |= static_cast<Index>(std::uint64_t{1} << (column % 64));
}

/// The columns that any rank marked, ascending.
void list_marked(const Comm& comm, Buffer<Index>& marks, Buffer<Node>& columns) {
  comm.all_reduce(std::span(marks), Reduce::kBitOr);
  columns.clear();
  for (size_t word = 0; word < marks.size(); ++word) {
    for (auto bits = static_cast<std::uint64_t>(marks[word]); bits != 0; bits &= bits - 1) {
      columns.push_back(static_cast<Node>((64 * word) + std::countr_zero(bits)));
    }
  }
}

Buffer<Node> all_columns(Index count) {
  Buffer<Node> columns(count);
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

Buffer<Node> training_features(const Comm& comm, const Dataset& dataset) {
  if (!dataset.features.is_sparse) return all_columns(dataset.features.dim);
  Buffer<Index> marks(divide_up(dataset.features.dim, 64), 0);
  for (Index row = 0; row < std::ssize(dataset.roles); ++row) {
    if (dataset.roles[row] == Role::kTrain) mark(marks, dataset.features.sparse.row(row));
  }
  Buffer<Node> columns;
  list_marked(comm, marks, columns);
  if (columns.empty()) fail("no training node has a feature that is not zero");
  return columns;
}

}  // namespace

LayerWeights::LayerWeights(const Comm& comm, const Settings& settings, const Dataset& dataset, Index outputs)
    : comm_(comm), is_sparse_(dataset.features.is_sparse) {
  std::vector<Index> widths = *settings.model.hidden;
  widths.push_back(outputs);
  Buffer<Node> inputs = training_features(comm, dataset);
  parameters_.reserve(widths.size());
  for (const Index width : widths) {
    // A sparse first layer also keeps rows for features that only validation nodes have, if those will join training.
    const bool keeps_all = parameters_.empty() && *settings.split.rejoin;
    Matrix<float> weights((keeps_all ? dataset.features.dim : Index{inputs.back()} + 1) + 1, width);
    const double bound = std::sqrt(6 / static_cast<double>(inputs.size()));
    parallel_for(std::ssize(inputs), [&](Index i, int /*thread*/) {
      Random random(settings.seed, Purpose::kInitial, parameters_.size(), inputs[i]);
      for (float& weight : weights.row(inputs[i])) weight = random.symmetric(bound);
    });
    layers_.push_back(
        parameters_.emplace_back(comm, fmt::format("layer{}", parameters_.size()), std::move(weights)).value());
    inputs = all_columns(width);
  }
}

void LayerWeights::backward(Network& network, View<const float> d_output) {
  if (is_sparse_) {
    marks_.assign(divide_up(layers_[0].rows, 64), 0);
    mark(marks_, network.sparse_input().columns);
    list_marked(comm_, marks_, touched_);
    parameters_[0].touch(touched_);
  }
  gradients_.clear();
  for (const Parameter& parameter : parameters_) gradients_.push_back(parameter.gradient());
  network.backward(d_output, touched_, gradients_);
}

void LayerWeights::update(const Update& update) {
  comm_.barrier();  // so that waiting for a slower rank is not counted as communicating
  for (Parameter& parameter : parameters_) parameter.update(update);
}

void LayerWeights::list_tensors(Tensors& tensors) const {
  for (const Parameter& parameter : parameters_) parameter.list_tensors(tensors);
}

}  // namespace krein
