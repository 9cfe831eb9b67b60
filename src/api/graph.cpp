#include "api/graph.hpp"

#include "core/error.hpp"
#include "graph/reshape.hpp"
#include "io/arrays.hpp"

namespace krein::api {
namespace {

Features to_features(const Vectors& features, Index dim) {
  const Index count = std::ssize(features.values);
  const bool is_dense = features.offsets.empty() && features.columns.empty();
  if (count > 0 && (dim == 0 || !std::cmp_equal(features.dim, dim) || (is_dense && count % dim != 0)))
    fail("the features are {} values with a dim of {}, expected whole rows of {}", count, features.dim, dim);
  if (is_dense) return {dim, false, Matrix<float>({features.values.data(), count > 0 ? count / dim : 0, dim})};
  Features rows{dim, true};
  rows.sparse.offsets.assign(features.offsets.begin(), features.offsets.end());
  for (const size_t column : features.columns) rows.sparse.add(static_cast<Node>(std::min<size_t>(column, kMaxNodes)));
  rows.sparse.values.assign(features.values.begin(), features.values.end());
  return rows;
}

}  // namespace

Dataset assemble(const Comm& comm, const Graph& graph, Settings& settings) {
  std::vector<std::string_view> sources;
  std::vector<std::string_view> targets;
  std::vector<float> weights;
  // Edges that all have the default weight have none, so that their repeats do not add up.
  const bool weighted = comm.any(std::ranges::any_of(graph.edges, [](const Edge& edge) { return edge.weight != 1; }));
  for (const Edge& edge : graph.edges) {
    sources.emplace_back(edge.source);
    targets.emplace_back(edge.target);
    if (weighted || settings.data.weighted.is(true)) weights.push_back(edge.weight);
  }
  const std::vector<std::string_view> feature_ids(graph.feature_ids.begin(), graph.feature_ids.end());
  io::GraphArrays arrays{.sources = sources, .targets = targets, .weights = weights, .feature_ids = feature_ids};
  const auto dim = static_cast<Index>(std::min<size_t>(graph.features.dim, kMaxNodes));
  comm.agree([&] { arrays.features = to_features(graph.features, dim); });
  return io::load_dataset(comm, std::move(arrays), settings);
}

Features checked_features(const Vectors& features, Index dim, bool sparse) {
  Features rows = to_features(features, dim);
  io::check_features(rows, false);
  reshape(rows, dim, sparse);
  return rows;
}

Strings to_strings(const std::vector<std::string>& ids) {
  Strings strings;
  for (const std::string& id : ids) strings.push_back(id);
  return strings;
}

}  // namespace krein::api
