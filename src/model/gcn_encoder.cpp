#include "model/gcn_encoder.hpp"

namespace krein {

GcnEncoder::GcnEncoder(const Comm& comm, const Settings& settings, const Dataset& dataset, OutputShape shape)
    : comm_(comm),
      dataset_(dataset),
      convolution_(comm, dataset),
      smoothed_{.nodes = {dataset.nodes.partition}, .features = convolution_(dataset.features), .roles = dataset.roles},
      network_(comm, settings, smoothed_, {shape.columns(), 1}),
      nodes_(comm, dataset.nodes.partition, shape),
      messages_(0, shape.columns()) {}

void GcnEncoder::edges_changed() {
  convolution_ = Convolution(comm_, dataset_);
  smoothed_.features = convolution_(dataset_.features);
}

void GcnEncoder::list_sources() {
  distinct_.reset(filter_.entries());
  for (Index entry = 0; entry < filter_.entries(); ++entry)
    filter_.columns[entry] = static_cast<Node>(distinct_.add(filter_.columns[entry], entry));
  sources_.resize(distinct_.size());
  for (Index source = 0; source < distinct_.size(); ++source) sources_[source] = distinct_.key(source);
}

void GcnEncoder::forward(Index step, std::span<const Node> slots, std::span<const float*> rows) {
  nodes_.collect(slots);
  nodes_.fetch(convolution_.filter(), filter_);
  list_sources();

  source_rows_.resize(sources_.size());
  network_.forward(step, sources_, source_rows_);
  messages_.resize(std::ssize(sources_), messages_.cols);
  parallel_for(messages_.rows,
               [&](Index i, int /*thread*/) { std::copy_n(source_rows_[i], messages_.cols, &messages_(i, 0)); });
  outputs_.resize(nodes_.size(), messages_.cols);
  parallel_ranges(outputs_.rows, [&](Range range, int /*thread*/) {
    kernel::sparse_product(kernel::view_of(filter_).slice(range), messages_, outputs_.slice(range));
  });
  nodes_.point(outputs_, rows);
}

void GcnEncoder::backward(View<const float> d_rows) {
  nodes_.sum(d_rows, outputs_);
  messages_.fill(0);
  constexpr Index kLine = 16;  // threads take whole cache lines of every row
  parallel_ranges(divide_up(messages_.cols, kLine), [&](Range lines, int /*thread*/) {
    const Range columns = Range{0, messages_.cols} & Range{lines.begin * kLine, lines.end * kLine};
    kernel::add_transposed_product(kernel::view_of(filter_), outputs_.columns(columns), messages_.columns(columns));
  });
  network_.backward(messages_);
}

}  // namespace krein
