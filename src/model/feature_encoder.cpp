#include "model/feature_encoder.hpp"

#include "core/random.hpp"
#include "kernel/vector.hpp"

namespace krein {

FeatureEncoder::FeatureEncoder(const Comm& comm, const Settings& settings, const Dataset& dataset, OutputShape shape)
    : settings_(settings),
      dataset_(dataset),
      shape_(shape),
      weights_(comm, settings, dataset, shape.columns()),
      network_(make_network(*settings.train.precision == "bf16")),
      route_(comm),
      fetched_{dataset.features.dim, dataset.features.is_sparse} {}

void FeatureEncoder::forward(Index step, std::span<const Node> slots, std::span<const float*> rows) {
  slots_ = slots;
  nodes_.reset(std::ssize(slots));
  for (Index i = 0; i < std::ssize(slots); ++i) nodes_.add(shape_.node_of(slots[i]), i);
  fetch_features();

  // Keyed by the node, so that its dropout is the same on whichever rank encodes it.
  const std::uint64_t key = Random(settings_.seed, Purpose::kDropout, step).bits();
  dropout_keys_.resize(nodes_.size());
  for (Index group = 0; group < nodes_.size(); ++group) {
    dropout_keys_[route_.place(group)] = static_cast<std::uint32_t>(mix(key + nodes_.key(group)));
  }
  const DropoutPlan dropout{static_cast<float>(*settings_.model.input_dropout),
                            static_cast<float>(*settings_.model.dropout), dropout_keys_};
  const View<const float> output = network_->forward(weights_.layers(), fetched_, {0, nodes_.size()}, dropout);
  for (Index group = 0; group < nodes_.size(); ++group) {
    nodes_.each_member(
        group, [&](Index i) { rows[i] = &output(route_.place(group), shape_.side_of(slots[i]) * shape_.width); });
  }
}

void FeatureEncoder::fetch_features() {
  route_.plan(nodes_.size(), [&](Index group) { return dataset_.nodes.partition.owner(nodes_.key(group)); });
  route_.send([&](Index group) { return nodes_.key(group); }, asked_);
  const Features& own = dataset_.features;
  const Index first = dataset_.nodes.owned().begin;
  if (own.is_sparse) {
    served_.sparse.clear();
    for (const Node node : asked_) served_.sparse.append_row_of(own.sparse, node - first);
    route_.reply_rows(served_.sparse, fetched_.sparse);
    return;
  }
  served_.dense.resize(std::ssize(asked_), own.dim);
  parallel_for(std::ssize(asked_), [&](Index i, int /*thread*/) {
    std::ranges::copy(own.dense.row(asked_[i] - first), &served_.dense(i, 0));
  });
  fetched_.dense.resize(nodes_.size(), own.dim);
  route_.reply_rows<float>(served_.dense, fetched_.dense);
}

void FeatureEncoder::backward(View<const float> d_rows) {
  d_output_.resize(nodes_.size(), shape_.columns());
  parallel_for(nodes_.size(), [&](Index group, int /*thread*/) {
    const kernel::Out both_sides = d_output_.row(route_.place(group));
    std::ranges::fill(both_sides, 0.0F);
    nodes_.each_member(group, [&](Index i) {
      const kernel::Out sum = both_sides.subspan(shape_.side_of(slots_[i]) * shape_.width, shape_.width);
      kernel::blend(sum, 1, sum, 1, d_rows.row(i));
    });
  });
  weights_.backward(*network_, d_output_);
}

View<const float> FeatureEncoder::encode_owned() {
  encode(weights_.layers(), dataset_.features, owned_);
  return owned_;
}

Matrix<float> FeatureEncoder::release_owned() {
  encode_owned();
  return std::move(owned_);
}

}  // namespace krein
