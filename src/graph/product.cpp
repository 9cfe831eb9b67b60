#include "graph/product.hpp"

#include <tuple>

#include "core/error.hpp"

namespace krein {
namespace {

/// A row costs about as much as this many entries.
constexpr Index kRowCost = 4;

std::vector<Index> thread_shares(const SparseRows& matrix) {
  const Range work{0, matrix.entries() + (kRowCost * matrix.rows())};
  std::vector<Index> starts(thread_count() + 1, matrix.rows());
  for (Index thread = 0, row = 0; thread < thread_count(); ++thread) {
    while (matrix.offsets[row] + (kRowCost * row) < work.piece(thread, thread_count()).begin) ++row;
    starts[thread] = row;
  }
  return starts;
}

}  // namespace

SparseProduct::SparseProduct(const Comm& comm, const Partition& partition, SparseRows matrix)
    : matrix_(std::move(matrix)), shares_(thread_shares(matrix_)), halo_(comm, partition) {
  const Range owned = partition.owned();
  Buffer<Node> halo;
  for (const Node column : matrix_.columns) {
    if (!owned.contains(column)) halo.push_back(column);
  }
  std::ranges::sort(halo);
  halo.erase(std::unique(halo.begin(), halo.end()), halo.end());
  parallel_for(matrix_.entries(), [&](Index entry, int /*thread*/) {
    Node& column = matrix_.columns[entry];
    column = owned.contains(column) ? column - owned.begin
                                    : owned.size() + (std::ranges::lower_bound(halo, column) - halo.begin());
  });
  halo_.want(std::ssize(halo), [&](Index i) { return halo[i]; });
}

SparseRows SparseProduct::with_halo(SparseRows factor) {
  SparseRows halo;
  halo_.ragged(factor, halo);
  for (Index row = 0; row < halo.rows(); ++row) factor.append_row_of(halo, row);
  return factor;
}

Buffer<WeightedArc> list_arcs(const SparseRows& edges, Index first_node) {
  Buffer<WeightedArc> arcs;
  for (Index row = 0; row < edges.rows(); ++row) {
    for (Index entry = edges.offsets[row]; entry < edges.offsets[row + 1]; ++entry)
      arcs.push_back({static_cast<Node>(first_node + row), edges.columns[entry], edges.value(entry)});
  }
  return arcs;
}

SparseRows undirected_rows(const Comm& comm, const Partition& partition, Buffer<WeightedArc> arcs) {
  const bool weighted = comm.any(std::ranges::any_of(arcs, [](WeightedArc arc) { return arc.weight != 1; }));
  for (size_t i = 0, count = arcs.size(); i < count; ++i)
    arcs.push_back({arcs[i].target, arcs[i].source, arcs[i].weight});
  arcs = scatter(comm, arcs, [&](WeightedArc arc) { return partition.owner(arc.source); });
  std::ranges::sort(arcs, {}, [](WeightedArc arc) { return std::tuple(arc.source, arc.target, -arc.weight); });
  const auto same_pair = [](WeightedArc a, WeightedArc b) { return a.source == b.source && a.target == b.target; };
  arcs.erase(std::unique(arcs.begin(), arcs.end(), same_pair), arcs.end());

  SparseRows rows;
  auto arc = arcs.begin();
  for (Index node = partition.owned().begin; node < partition.owned().end; ++node) {
    for (; arc != arcs.end() && arc->source == node; ++arc)
      weighted ? rows.add(arc->target, arc->weight) : rows.add(arc->target);
    rows.end_row();
  }
  return rows;
}

SparseRows undirected_edges(const Comm& comm, const Partition& partition, const SparseRows& edges, bool directed) {
  const double lightest = comm.min<double>(edges.values.empty() ? 1 : std::ranges::min(edges.values));
  if (lightest <= 0) fail("an edge weighs {:g}; this method expects positive weights", lightest);
  return directed ? undirected_rows(comm, partition, list_arcs(edges, partition.owned().begin)) : edges;
}

}  // namespace krein
