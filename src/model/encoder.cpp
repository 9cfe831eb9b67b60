#include "model/encoder.hpp"

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "model/convolved.hpp"
#include "model/feature_encoder.hpp"
#include "model/sum.hpp"
#include "model/table.hpp"

namespace krein {
namespace {

std::unique_ptr<Encoder> table(const Comm& comm, const EncoderSpec& spec, OutputShape shape, Manifold manifold) {
  return std::make_unique<Table>(comm, spec, shape, manifold);
}

std::unique_ptr<Encoder> network(const Comm& comm, const EncoderSpec& spec, OutputShape shape, Manifold /*any*/) {
  return std::make_unique<FeatureEncoder>(comm, spec, shape);
}

std::unique_ptr<Encoder> gcn(const Comm& comm, const EncoderSpec& spec, OutputShape shape, Manifold manifold) {
  return std::make_unique<Convolved>(comm, network(comm, spec, {shape.columns(), 1}, manifold), shape, spec.seed);
}

struct Kind {
  std::string_view name;
  decltype(&table) make;
  EncoderTraits traits;
};

constexpr std::array kKinds{
    Kind{"table", table, {}},
    Kind{"linear", network, {.reads_features = true}},
    Kind{"mlp", network, {.reads_features = true, .most_hidden_layers = kMaxNodes}},
    Kind{"gcn", gcn, {.reads_features = true, .reads_edges = true, .most_hidden_layers = 1}},
};

const Kind& kind_of(std::string_view name) {
  const auto* const found = std::ranges::find(kKinds, name, &Kind::name);
  if (found == kKinds.end()) fail("unknown encoder '{}'", name);
  return *found;
}

}  // namespace

EncoderTraits encoder_traits(std::string_view name) { return kind_of(name).traits; }

std::vector<std::string> encoder_names() {
  std::vector<std::string> names(kKinds.size());
  std::ranges::transform(kKinds, names.begin(), &Kind::name);
  return names;
}

std::unique_ptr<Encoder> make_encoder(const Comm& comm, const EncoderSpec& spec, OutputShape shape, Manifold manifold) {
  std::unique_ptr<Encoder> encoder = kind_of(spec.name).make(comm, spec, shape, manifold);
  if (spec.own_vectors == OwnVectors::kNone) return encoder;
  // A row must catch up with a network's outputs, which are far larger than a table's, before the network bends to it.
  const EncoderSpec rows{.own_vectors = spec.own_vectors,
                         .rate = 1,
                         .weight_decay = 1e-4,
                         .wire_bits = spec.wire_bits,
                         .overlaps = spec.overlaps};
  return std::make_unique<Sum>(std::move(encoder), table(comm, rows, shape, Manifold::kFlat), shape,
                               static_cast<float>(rows.weight_decay));
}

}  // namespace krein
