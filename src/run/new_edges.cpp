#include "run/new_edges.hpp"

#include "core/error.hpp"
#include "graph/convolution.hpp"
#include "io/load.hpp"
#include "io/lookup.hpp"

namespace krein {
namespace {

/// For each of this rank's nodes of `to`, its row of `features`, or none if `from` lacks it.
struct Fetched {
  Buffer<Index> rows;  ///< -1 for none
  Features features;
};

Fetched fetch_by_id(const Comm& comm, const Nodes& from, const Features& features, const Nodes& to) {
  const Buffer<Node> numbers = io::locate(comm, from, to.ids);
  Buffer<Node> wanted;
  Fetched fetched;
  for (const Node number : numbers) {
    fetched.rows.push_back(number == io::kUnknownNode ? -1 : std::ssize(wanted));
    if (number != io::kUnknownNode) wanted.push_back(number);
  }
  fetched.features = fetch_features(comm, from.partition, features, wanted);
  return fetched;
}

Features first_of(const Fetched& preferred, const Fetched& other) {
  const Index rows = std::ssize(preferred.rows);
  Features out{other.features.dim, other.features.is_sparse};
  if (!out.is_sparse) out.dense.resize(rows, out.dim);
  for (Index row = 0; row < rows; ++row) {
    const Fetched& source = preferred.rows[row] >= 0 ? preferred : other;
    if (out.is_sparse) {
      out.sparse.append_row_of(source.features.sparse, source.rows[row]);
    } else {
      copy_row(source.features.dense.row(source.rows[row]), &out.dense(row, 0));
    }
  }
  return out;
}

/// The edges of `known`, between the numbers that its nodes have in `all`.
Buffer<WeightedArc> renumbered_arcs(const Comm& comm, const Dataset& known, const Nodes& all) {
  const Buffer<Node> numbers = io::locate(comm, all, known.nodes.ids);
  const Buffer<Node> targets = fetch_values(comm, known.nodes.partition, numbers, known.edges.columns);
  Buffer<WeightedArc> arcs = list_arcs(known.edges, 0);
  for (size_t i = 0; i < arcs.size(); ++i) arcs[i] = {numbers[arcs[i].source], targets[i], arcs[i].weight};
  return arcs;
}

}  // namespace

Matrix<float> convolve_newcomers(const Comm& comm, const Model& model, const Dataset& known, const Nodes& newcomers,
                                 const Features& features, const io::FileOrArrays& edges) {
  if (model.nodes.bipartite())
    fail("--edges cannot place new nodes in a bipartite graph, since their sides are unknown");

  Dataset all{.nodes = io::unite_nodes(comm, known.nodes, newcomers)};
  const Fetched fresh = fetch_by_id(comm, newcomers, features, all.nodes);
  all.features = first_of(fresh, fetch_by_id(comm, known.nodes, known.features, all.nodes));
  Buffer<WeightedArc> arcs = renumbered_arcs(comm, known, all.nodes);
  const SparseRows added = io::load_edges(comm, edges, model.settings, all.nodes);
  std::ranges::copy(list_arcs(added, all.nodes.owned().begin), std::back_inserter(arcs));
  all.edges = undirected_rows(comm, all.nodes.partition, arcs);

  Convolution convolution(comm, all);

  Matrix<float> outputs = fetch_rows(comm, all.nodes.partition, model.towers.infer(all.features, &convolution),
                                     io::locate(comm, all.nodes, newcomers.ids));
  model.centre_rows(outputs);
  return outputs;
}

}  // namespace krein
