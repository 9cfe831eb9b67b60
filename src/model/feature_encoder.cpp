#include "model/feature_encoder.hpp"

#include "core/random.hpp"

namespace krein {

FeatureEncoder::FeatureEncoder(const Comm& comm, const Settings& settings, const Dataset& dataset, OutputShape shape)
    : settings_(settings),
      dataset_(dataset),
      weights_(comm, settings, dataset, shape.columns()),
      network_(make_network(*settings.train.precision == "bf16")),
      nodes_(comm, dataset.nodes.partition, shape),
      fetched_{dataset.features.dim, dataset.features.is_sparse} {}

void FeatureEncoder::forward(Index step, std::span<const Node> slots, std::span<const float*> rows) {
  nodes_.collect(slots);
  const Features& own = dataset_.features;
  own.is_sparse ? nodes_.fetch(own.sparse, fetched_.sparse) : nodes_.fetch(own.dense, fetched_.dense);

  // Keyed by the node, so that its dropout is the same on whichever rank encodes it.
  const std::uint64_t key = Random(settings_.seed, Purpose::kDropout, step).bits();
  dropout_keys_.resize(nodes_.size());
  nodes_.each([&](Index place, Node node) { dropout_keys_[place] = static_cast<std::uint32_t>(mix(key + node)); });
  const DropoutPlan dropout{static_cast<float>(*settings_.model.input_dropout),
                            static_cast<float>(*settings_.model.dropout), dropout_keys_};
  nodes_.point(network_->forward(weights_.layers(), fetched_, {0, nodes_.size()}, dropout), rows);
}

void FeatureEncoder::backward(View<const float> d_rows) {
  nodes_.sum(d_rows, d_output_);
  network_->backward(d_output_);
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
