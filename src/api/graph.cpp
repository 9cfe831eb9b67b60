#include "api/graph.hpp"

#include <cmath>

#include "core/error.hpp"
#include "graph/ancestors.hpp"
#include "graph/arcs.hpp"
#include "graph/fetch.hpp"
#include "io/load.hpp"
#include "io/read/annotations.hpp"
#include "io/read/assembly.hpp"
#include "io/read/dictionary.hpp"
#include "io/read/feature_file.hpp"

namespace krein::api {
namespace {

void check_id(std::string_view id) {
  if (id.empty() || id.find('\0') != std::string_view::npos)
    fail("the id {} is empty or holds a zero byte", io::quote(id));
}

void check_edge(const Edge& edge, bool signed_weights) {
  check_id(edge.source);
  check_id(edge.target);
  if (std::isfinite(edge.weight) && (edge.weight >= 0 || signed_weights)) return;
  fail("the edge from {} to {} has weight {}, expected a finite number{}", io::quote(edge.source),
       io::quote(edge.target), edge.weight, signed_weights ? "" : " that is not negative");
}

/// As in a file, a node with features and no edge is a node, and in a bipartite graph it must name its side.
io::IdBatch featured_nodes(const Graph& graph, bool bipartite) {
  io::IdBatch batch;
  for (std::string_view id : graph.feature_ids) {
    const io::Side side = bipartite ? io::strip_side(id) : io::Side::kSource;
    if (side != io::Side::kEither) batch.add(id, side);
  }
  return batch;
}

/// Moves each row to the owner of its node.
Features place_features(const Comm& comm, const Graph& graph, const Features& rows, const Nodes& nodes) {
  const Buffer<Node> numbers = io::require_nodes(comm, nodes, to_strings(graph.feature_ids), "feature_ids");
  const Partition given(comm, rows.rows());
  Buffer<Arc> moves(numbers.size());  // from a row, counted over all ranks, to its node
  for (Index i = 0; i < rows.rows(); ++i) moves[i] = {static_cast<Node>(given.owned().begin + i), numbers[i]};
  Buffer<Node> wanted(nodes.owned().size());
  std::vector<Index> counts(wanted.size());
  for (const Arc move : scatter(comm, moves, [&](Arc sent) { return nodes.partition.owner(sent.target); })) {
    wanted[move.target - nodes.owned().begin] = move.source;
    ++counts[move.target - nodes.owned().begin];
  }
  comm.agree([&] {
    for (Index row = 0; row < std::ssize(counts); ++row) {
      if (counts[row] != 1) fail("{} has {} rows of features, expected one", io::quote(nodes.ids[row]), counts[row]);
    }
  });
  return fetch_features(comm, given, rows, wanted);
}

Features checked_sparse(const Vectors& features, Index dim) {
  const std::vector<size_t>& offsets = features.offsets;
  if (offsets.empty() || offsets.front() != 0 || !std::ranges::is_sorted(offsets) ||
      offsets.back() != features.values.size() || offsets.back() != features.columns.size()) {
    fail("the offsets of sparse features must rise from 0 to the number of their values and of their columns");
  }
  Features rows{dim, true};
  for (size_t row = 0; row + 1 < offsets.size(); ++row) {
    for (size_t entry = offsets[row]; entry < offsets[row + 1]; ++entry) {
      const size_t column = features.columns[entry];
      const float value = features.values[entry];
      if (std::cmp_greater_equal(column, dim) || (entry > offsets[row] && column <= features.columns[entry - 1]))
        fail("row {} of the features has column {}, expected ascending ones below {}", row, column, dim);
      if (!std::isfinite(value)) fail("row {} of the features has {}, expected a finite number", row, value);
      if (value != 0) rows.sparse.add(static_cast<Node>(column), value);
    }
    rows.sparse.end_row();
  }
  return rows;
}

}  // namespace

Dataset assemble(const Comm& comm, const Graph& graph, Settings& settings) {
  DataSettings& data = settings.data;
  if (!data.edges.empty() || !data.features.empty() || !data.nodes.empty())
    fail("the graph is in memory, so data.edges, data.features and data.nodes do not apply");
  data.directed.otherwise(data.ancestors);
  if (data.bipartite && *data.directed) fail("the edges of a bipartite graph have no direction");
  const bool signed_weights = settings.loss.kind.is("gaussian");
  const Index dim = comm.max(static_cast<Index>(std::min<size_t>(graph.features.dim, io::kMaxFeatures + 1)));
  if (dim > io::kMaxFeatures) fail("the features are wider than the limit of {}", io::kMaxFeatures);
  const bool is_sparse = comm.any(!graph.features.offsets.empty());
  Features features;
  comm.agree([&] {
    for (const Edge& edge : graph.edges) check_edge(edge, signed_weights);
    std::ranges::for_each(graph.feature_ids, check_id);
    features = checked_features(graph.features, dim, is_sparse);
    if (features.rows() != std::ssize(graph.feature_ids))
      fail("there are {} rows of features for {} feature_ids", features.rows(), graph.feature_ids.size());
  });

  data.weighted.otherwise(comm.any(std::ranges::any_of(graph.edges, [](const Edge& e) { return e.weight != 1; })));
  io::IdBatch ends;
  std::vector<io::Entries> blocks(1);
  for (const Edge& edge : graph.edges) {
    ends.add(edge.source, io::Side::kSource);
    ends.add(edge.target, data.bipartite ? io::Side::kTarget : io::Side::kSource);
    if (*data.weighted) blocks[0].weights.push_back(edge.weight);
  }
  if (!comm.any(ends.size() > 0)) fail("the graph has no edges");
  io::Dictionary dictionary(comm);
  blocks[0].ends = dictionary.tickets(ends);
  dictionary.tickets(featured_nodes(graph, data.bipartite));
  Dataset dataset{.nodes = dictionary.number(), .directed = *data.directed};
  dictionary.redeem(std::array{std::span(blocks[0].ends)});

  const Nodes& nodes = dataset.nodes;
  const io::MergeRules rules{!dataset.directed, true, signed_weights};
  dataset.edges = io::Assembly(comm, std::move(blocks), nodes.total(), nodes.total(), rules).build(nodes.partition);
  dataset.weighted = comm.any(!dataset.edges.values.empty());
  if (data.ancestors) link_to_ancestors(comm, dataset);
  if (dim > 0) dataset.features = place_features(comm, graph, features, nodes);
  if (!data.labels.empty()) dataset.labels = io::load_labels(comm, data.labels, data, nodes);
  dataset.roles.assign(nodes.owned().size(), Role::kTrain);
  if (!settings.split.file.empty()) dataset.roles = io::load_roles(comm, settings.split.file, data, nodes);
  return dataset;
}

Features checked_features(const Vectors& features, Index dim, bool sparse) {
  const Index count = std::ssize(features.values);
  const bool is_dense = features.offsets.empty() && features.columns.empty();
  if (count > 0 && (dim == 0 || !std::cmp_equal(features.dim, dim) || (is_dense && count % dim != 0)))
    fail("the features are {} values with a dim of {}, expected whole rows of {}", count, features.dim, dim);
  const View<const float> dense(features.values.data(), is_dense && count > 0 ? count / dim : 0, dim);
  io::require_finite("the features", dense, 0);
  Features rows = is_dense ? Features{dim, false, Matrix<float>(dense)} : checked_sparse(features, dim);
  reshape(rows, dim, sparse);
  return rows;
}

Strings to_strings(const std::vector<std::string>& ids) {
  Strings strings;
  for (const std::string& id : ids) strings.push_back(id);
  return strings;
}

}  // namespace krein::api
