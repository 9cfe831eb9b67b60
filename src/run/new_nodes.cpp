#include "run/new_nodes.hpp"

#include <cmath>

#include "core/error.hpp"
#include "core/log.hpp"
#include "io/load.hpp"
#include "io/read/input.hpp"
#include "run/new_edges.hpp"

namespace krein {
namespace {

Matrix<float> checked(Matrix<float> outputs, const Strings& ids) {
  for (Index row = 0; row < outputs.rows; ++row) {
    if (std::isfinite(kernel::dot(outputs.row(row), outputs.row(row)))) continue;
    fail("the features of {} are so large that its vector overflows",
         ids.size() > 0 ? io::quote(ids[row]) : fmt::format("row {}", row));
  }
  return outputs;
}

}  // namespace

void require_encoder(const Model& model) {
  if (model.reads_features()) return;
  fail("this model is a table, with vectors for its own nodes alone; train with --features to embed new ones");
}

Matrix<float> encode_checked(const Model& model, Features features, const Strings& ids) {
  return checked(model.encode(std::move(features)), ids);
}

NewNodes embed_file(const Comm& comm, const Model& model, const io::Given& features, const io::Given& edges) {
  require_encoder(model);
  const bool convolves = model.towers.any(&EncoderTraits::reads_edges);
  if (convolves && edges.empty())
    note("without edges, this graph convolution encodes each node as one that has no neighbours");
  if (!convolves && !edges.empty()) note("{} is not read: this model's encoder needs features alone", edges.string());
  io::FeaturedNodes read = io::load_features(comm, features, model.settings.data, model.data.feature_dim,
                                             model.data.is_sparse, model.scaling.names);
  Matrix<float> outputs;
  if (convolves && !edges.empty()) {
    outputs = convolve_newcomers(comm, model, read.nodes, std::move(read.features), edges);
    comm.agree([&] { outputs = checked(std::move(outputs), read.nodes.ids); });
  } else {
    comm.agree([&] { outputs = encode_checked(model, std::move(read.features), read.nodes.ids); });
  }
  return {std::move(read.nodes), std::move(outputs)};
}

}  // namespace krein
