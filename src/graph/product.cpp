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

struct Arc {
  Node source;
  Node target;
  float weight;
};

SparseRows with_reverses(const Comm& comm, const Partition& partition, const SparseRows& edges) {
  const Range owned = partition.owned();
  const bool weighted = comm.any(!edges.values.empty());
  Buffer<Arc> reverses;
  for (Index row = 0; row < edges.rows(); ++row) {
    for (Index entry = edges.offsets[row]; entry < edges.offsets[row + 1]; ++entry)
      reverses.push_back({edges.columns[entry], static_cast<Node>(owned.begin + row), edges.value(entry)});
  }
  Buffer<Arc> arcs = scatter(comm, reverses, [&](Arc arc) { return partition.owner(arc.source); });
  for (const Arc arc : reverses) arcs.push_back({arc.target, arc.source, arc.weight});
  std::ranges::sort(arcs, {}, [](Arc arc) { return std::tuple(arc.source, arc.target, -arc.weight); });
  const auto lighter = std::ranges::unique(arcs, {}, [](Arc arc) { return std::pair(arc.source, arc.target); });
  arcs.erase(lighter.begin(), lighter.end());

  SparseRows both;
  auto arc = arcs.begin();
  for (Index node = owned.begin; node < owned.end; ++node) {
    for (; arc != arcs.end() && arc->source == node; ++arc)
      weighted ? both.add(arc->target, arc->weight) : both.add(arc->target);
    both.end_row();
  }
  return both;
}

}  // namespace

SparseProduct::SparseProduct(const Comm& comm, const Partition& partition, SparseRows matrix)
    : matrix_(std::move(matrix)), shares_(thread_shares(matrix_)), route_(comm) {
  const Range owned = partition.owned();
  Buffer<Node> halo;
  for (const Node column : matrix_.columns) {
    if (!owned.contains(column)) halo.push_back(column);
  }
  std::ranges::sort(halo);
  halo.erase(std::ranges::unique(halo).begin(), halo.end());
  parallel_for(matrix_.entries(), [&](Index entry, int /*thread*/) {
    Node& column = matrix_.columns[entry];
    column = owned.contains(column) ? column - owned.begin
                                    : owned.size() + (std::ranges::lower_bound(halo, column) - halo.begin());
  });

  // Ascending nodes are already grouped by rank, so the halo comes back in this order.
  route_.plan(std::ssize(halo), [&](Index i) { return partition.owner(halo[i]); });
  route_.send([&](Index i) { return halo[i]; }, wanted_);
  for (Node& node : wanted_) node -= owned.begin;
}

SparseRows undirected_edges(const Comm& comm, const Partition& partition, const SparseRows& edges, bool directed) {
  const double lightest = comm.min<double>(edges.values.empty() ? 1 : std::ranges::min(edges.values));
  if (lightest <= 0) fail("an edge weighs {:g}; this method expects positive weights", lightest);
  return directed ? with_reverses(comm, partition, edges) : edges;
}

}  // namespace krein
