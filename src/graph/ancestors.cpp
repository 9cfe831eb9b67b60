#include "graph/ancestors.hpp"

#include "core/error.hpp"
#include "graph/fetch.hpp"

namespace krein {
namespace {

constexpr Index kMostLevels = 100;

/// The ancestors of a node's parents, with repeats, on average over the nodes.
constexpr Index kMostInherited = 2000;

/// The edges on the longest way up.
Index count_levels(const Comm& comm, const Dataset& dataset, Fetch& parents) {
  const SparseRows& edges = dataset.edges;
  Buffer<Index> depths(edges.rows(), 0);
  Buffer<Index> above(parents.size());
  for (Index levels = 0; levels <= kMostLevels; ++levels) {
    parents.rows<Index>(as_column(depths), as_column(above));
    for (Index row = 0; row < edges.rows(); ++row) {
      for (Index entry = edges.offsets[row]; entry < edges.offsets[row + 1]; ++entry)
        depths[row] = std::max(depths[row], 1 + above[parents.place(entry)]);
    }
    if (!comm.any(std::ranges::count(depths, levels + 1) > 0)) return levels;
  }
  const Index deepest = std::ranges::max_element(depths) - depths.begin();
  comm.agree([&] {
    if (depths.empty() || depths[deepest] <= kMostLevels) return;
    fail("data.ancestors: above '{}' lies a cycle, or more than {} levels; expected rows of child and parent",
         dataset.nodes.ids[deepest], kMostLevels);
  });
  return kMostLevels;
}

}  // namespace

void link_to_ancestors(const Comm& comm, Dataset& dataset) {
  if (!dataset.directed) fail("data.ancestors follows edges from child to parent, so data.directed must be true");
  if (dataset.weighted) fail("data.ancestors makes edges that have no weight; set data.weighted=false");
  const SparseRows& edges = dataset.edges;
  Fetch parents(comm, dataset.nodes.partition, edges.columns);
  SparseRows ancestors = edges;
  SparseRows inherited;
  for (Index levels = count_levels(comm, dataset, parents); levels > 1; --levels) {
    Buffer<Index> counts(edges.rows());
    for (Index row = 0; row < edges.rows(); ++row) counts[row] = ancestors.degree(row);
    Buffer<Index> above(parents.size());
    parents.rows<Index>(as_column(counts), as_column(above));
    if (comm.sum(std::reduce(above.begin(), above.end())) > kMostInherited * dataset.nodes.total())
      fail("data.ancestors: a node inherits more than {} ancestors on average, which is no taxonomy", kMostInherited);
    parents.ragged(ancestors, inherited);
    ancestors.clear();
    Buffer<Node>& all = ancestors.columns;
    for (Index row = 0; row < edges.rows(); ++row) {
      for (Index entry = edges.offsets[row]; entry < edges.offsets[row + 1]; ++entry) {
        all.push_back(edges.columns[entry]);
        std::ranges::copy(inherited.row(parents.place(entry)), std::back_inserter(all));
      }
      ancestors.end_row_sorted();
    }
  }
  dataset.edges = std::move(ancestors);
}

}  // namespace krein
