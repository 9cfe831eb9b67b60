#include "model/convolved.hpp"
#include "core/passes.hpp"
#include "core/random.hpp"

namespace krein {

void Convolved::add_footprint(const Workload& work, Footprint& need) const {
  // A node brings in its neighbours: their sparse features into its smoothed row, and their activations into a step.
  const Dataset& dataset = work.dataset;
  const double reach = 1 + (real(comm_.sum(dataset.edges.entries())) / real(dataset.nodes.total()));
  const double column = Footprint::kNumber * real(dataset.nodes.owned().size());
  need.model +=
      (3 * bytes_of(dataset.edges)) + (column * real(shape_.columns())) +
      std::min(reach * need.features, (dataset.features.is_sparse ? 2 : 1) * column * real(dataset.features.dim));
  inner_->add_footprint({dataset, work.slots * std::min(reach, real(1 + kMostNeighbors)), work.keeps_best}, need);
}

void Convolved::begin(const Dataset& dataset, const Placement* /*placement*/) {
  dataset_ = &dataset;
  smoothed_.nodes.partition = dataset.nodes.partition;
  smoothed_.roles = dataset.roles;
  edges_changed();
  inner_->begin(smoothed_, nullptr);
  nodes_ = std::make_unique<BatchNodes>(comm_, dataset.nodes.partition, shape_);
  messages_.resize(0, shape_.columns());
}

void Convolved::edges_changed() {
  convolution_ = std::make_unique<Convolution>(comm_, *dataset_);
  smoothed_.features = (*convolution_)(dataset_->features);
}

Matrix<float> Convolved::finish() {
  const std::unique_ptr<Convolution> spent = std::move(convolution_);
  Matrix<float> outputs = (*spent)(inner_->finish());
  smoothed_.features = Features();
  owned_ = {};
  return outputs;
}

/// A node without edges keeps its own row under S.
Matrix<float> Convolved::infer(const Features& features, Convolution* graph) const {
  return graph == nullptr ? inner_->infer(features, nullptr) : (*graph)(inner_->infer((*graph)(features), graph));
}

void Convolved::forward(Index step, std::span<const Node> slots, std::span<const float*> rows) {
  nodes_->collect(slots);
  nodes_->fetch(convolution_->filter(), whole_rows_);
  sample_neighbors(whole_rows_, kMostNeighbors, Random(seed_, Purpose::kNeighbors, step).bits(), filter_);
  neighborhood_.find(filter_);

  const std::span<const Node> sources = neighborhood_.sources();
  source_rows_.resize(sources.size());
  inner_->forward(step, sources, source_rows_);
  messages_.resize(std::ssize(sources), messages_.cols);
  parallel_for(messages_.rows,
               [&](Index i, int /*thread*/) { std::copy_n(source_rows_[i], messages_.cols, &messages_(i, 0)); });
  outputs_.resize(nodes_->size(), messages_.cols);
  parallel_ranges(outputs_.rows, [&](Range range, int /*thread*/) {
    kernel::sparse_product(kernel::view_of(filter_).slice(range), messages_, outputs_.slice(range));
  });
  nodes_->point(outputs_, rows);
}

void Convolved::backward(View<const float> d_rows) {
  nodes_->sum(d_rows, outputs_);
  parallel_ranges(messages_.rows, [&](Range range, int /*thread*/) {
    kernel::sparse_product(kernel::view_of(neighborhood_.by_source()).slice(range), outputs_, messages_.slice(range));
  });
  inner_->backward(messages_);
}

}  // namespace krein
