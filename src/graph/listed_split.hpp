#pragma once

#include "graph/arcs.hpp"

// The edges that files list as held out: `Dataset::listed`. Nothing here is collective.

namespace krein {

/// Takes the listed edges out of the graph, with its weights where it has them. An edge in both lists is a test edge.
HeldOut take_listed(Dataset& dataset);

/// Takes the pinned edges, whose sources this rank owns, off the lists, and adds those that were on one to `mattered`.
void unlist(const Buffer<Arc>& pins, Dataset& dataset, Buffer<Arc>& mattered);

/// Calls `visit(row, entry)` for the edge, or for each triple, along an arc whose source this rank owns.
template <class Visit>
void along(const Dataset& dataset, const SparseRows& links, Arc arc, const Visit& visit) {
  const Index row = arc.source - dataset.nodes.owned().begin;
  const auto look_among = [&](Relation /*any*/, std::span<const Node> targets) {
    if (const Index entry = entry_of(links, targets, arc.target); entry >= 0) visit(row, entry);
  };
  dataset.relations.any() ? each_relation(links, row, look_among) : look_among(kUnknownRelation, links.row(row));
}

}  // namespace krein
