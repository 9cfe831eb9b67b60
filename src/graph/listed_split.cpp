#include "graph/listed_split.hpp"

#include <utility>

namespace krein {
namespace {

/// The entry of `rows` that is the same edge or triple as an entry of `list`, or -1.
Index same_link(const Dataset& dataset, const SparseRows& list, Index row, Index entry, const SparseRows& rows) {
  if (row >= rows.rows()) return -1;
  return entry_of(rows, linked_to(rows, row, dataset.relation_at(list, entry)), list.columns[entry]);
}

}  // namespace

HeldOut take_listed(Dataset& dataset) {
  const HeldOut listed = std::exchange(dataset.listed, {});
  SparseRows& edges = dataset.links();
  std::vector<bool> is_taken(edges.entries());
  const bool has_values = dataset.weighted || dataset.relations.any();
  HeldOut held;
  const auto take_row = [&](const SparseRows& list, Index row, SparseRows& out) {
    const Range entries = row < list.rows() ? list.range(row) : Range{};
    for (Index entry = entries.begin; entry < entries.end; ++entry) {
      const Node column = list.columns[entry];
      if (&list == &listed.valid && same_link(dataset, list, row, entry, listed.test) >= 0) continue;
      const Index own = same_link(dataset, list, row, entry, edges);
      if (own >= 0) is_taken[own] = true;
      has_values ? out.add(column, own >= 0 ? edges.values[own] : list.value(entry)) : out.add(column);
    }
    out.end_row();
  };
  for (Index row = 0; row < edges.rows(); ++row) {
    take_row(listed.valid, row, held.valid);
    take_row(listed.test, row, held.test);
  }
  edges.keep_entries([&](Index entry) { return !is_taken[entry]; });
  return held;
}

void unlist(const Buffer<Arc>& pins, Dataset& dataset, Buffer<Arc>& mattered) {
  for (SparseRows* listed : {&dataset.listed.valid, &dataset.listed.test}) {
    if (listed->rows() == 0) continue;
    std::vector<bool> stays(listed->entries(), true);
    for (const Arc arc : pins) {
      along(dataset, *listed, arc, [&](Index row, Index entry) {
        if (dataset.relations.any() && same_link(dataset, *listed, row, entry, dataset.triples) < 0) return;
        stays[entry] = false;
        mattered.push_back(arc);
      });
    }
    listed->keep_entries([&](Index entry) { return stays[entry]; });
  }
}

}  // namespace krein
