#include "graph/edge_split.hpp"

#include <algorithm>

#include "comm/route.hpp"
#include "core/random.hpp"

namespace krein {

Buffer<Role> draw_edge_roles(const Comm& comm, const SplitSpec& spec, const Dataset& dataset) {
  const Range owned = dataset.nodes.owned();
  const SparseRows& links = dataset.links();
  struct End {
    Node node;
    float lot;
  };
  const auto owner = [&](End end) { return dataset.nodes.partition.owner(end.node); };
  const Random stream(spec.seed, Purpose::kSplit);
  const std::uint64_t key = Random(stream).bits();
  const bool by_triple = dataset.relations.any() && dataset.relations.origin == Relations::kListed;
  // Opposite arcs share a lot: a symmetric model would read a held-out arc off its reverse. A triple shares one only
  // with its stored inverse.
  const auto lot_of = [&](Arc arc, Index entry) {
    const Relation relation = by_triple ? relation_of(links, entry) : 0;
    if (by_triple ? relation % 2 == 1 : arc.source > arc.target) std::swap(arc.source, arc.target);
    const std::uint64_t bits = mix(key + ((std::uint64_t{arc.source} << 32U) | arc.target));
    return static_cast<float>((by_triple ? mix(bits + (relation / 2)) : bits) >> 40U) * 0x1p-24F;
  };

  Buffer<float> highest_out(owned.size(), -1);
  Buffer<float> highest_in(dataset.directed ? owned.size() : 0, -1);
  Buffer<End> ends;
  in_rounds(comm, dataset.nodes, links, [&](Index first, const Buffer<Arc>& arcs) {
    const auto raise = [](float& highest, float lot) { highest = std::max(highest, lot); };
    ends.clear();
    for (Index i = 0; i < std::ssize(arcs); ++i) {
      const float lot = lot_of(arcs[i], first + i);
      raise(highest_out[arcs[i].source - owned.begin], lot);
      if (dataset.directed) ends.push_back({arcs[i].target, lot});
    }
    if (!dataset.directed) return;
    for (const End end : scatter(comm, ends, owner)) raise(highest_in[end.node - owned.begin], end.lot);
  });
  // Either way counts, so that an arc stays when its reverse must.
  const auto is_highest = [&](End end) -> std::uint8_t {
    return end.lot == highest_out[end.node - owned.begin] ||
           (dataset.directed && end.lot == highest_in[end.node - owned.begin]);
  };

  Buffer<Role> roles(links.entries(), Role::kTrain);
  const double held_share = spec.test + spec.valid;
  in_rounds(comm, dataset.nodes, links, [&](Index first, const Buffer<Arc>& arcs) {
    Buffer<Index> entries;
    ends.clear();
    for (Index i = 0; i < std::ssize(arcs); ++i) {
      const float lot = lot_of(arcs[i], first + i);
      if (lot >= held_share || is_highest({arcs[i].source, lot}) != 0) continue;
      ends.push_back({arcs[i].target, lot});
      entries.push_back(first + i);
    }
    const Buffer<std::uint8_t> stays = ask(comm, ends, owner, is_highest);
    for (Index i = 0; i < std::ssize(ends); ++i) {
      if (stays[i] == 0) roles[entries[i]] = ends[i].lot < spec.test ? Role::kTest : Role::kValid;
    }
  });
  return roles;
}

}  // namespace krein
