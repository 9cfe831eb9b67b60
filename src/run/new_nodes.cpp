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
  fail("this model is a table, which reads no features; give the new nodes' --edges alone, or train with --features");
}

NewNodes encode_checked(const Model& model, Nodes nodes, Features features) {
  Matrix<float> outputs = checked(model.encode(features), nodes.ids);
  return {std::move(nodes), std::move(outputs), std::move(features)};
}

NewNodes embed_file(const Comm& comm, const Model& model, const io::FileOrArrays& features,
                    const io::FileOrArrays& edges, const std::function<const Dataset&()>& known) {
  require_encoder(model);
  const bool convolves = model.towers.any(&EncoderTraits::reads_edges);
  if (convolves && edges.empty())
    note("without edges, this graph convolution encodes each node as one that has no neighbours");

  io::FeaturedNodes read =
      model.scaling.blocks.empty()
          ? io::load_features(comm, features, model.settings.data, model.data.feature_dim, model.data.is_sparse,
                              model.scaling.names)
          : io::load_typed_features(comm, features, model.settings.data, model.scaling.blocks, model.nodes.types);
  NewNodes found;
  comm.agree([&] { found = encode_checked(model, std::move(read.nodes), std::move(read.features)); });
  if (!convolves || edges.empty()) return found;
  found.outputs = convolve_newcomers(comm, model, known(), found.nodes, found.features, edges);
  comm.agree([&] { found.outputs = checked(std::move(found.outputs), found.nodes.ids); });
  return found;
}

}  // namespace krein
