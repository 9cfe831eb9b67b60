#include "graph/split.hpp"

#include <array>
#include <cmath>

#include "core/random.hpp"
#include "graph/arcs.hpp"
#include "graph/repartition.hpp"

namespace krein {
namespace {

Buffer<Role> roles_from_ends(const Comm& comm, const Dataset& dataset) {
  Buffer<Role> roles(dataset.edges.entries());
  const auto role_of = [&](Node node) { return dataset.roles[node - dataset.nodes.owned().begin]; };
  in_rounds(comm, dataset, [&](Index first, const Buffer<Arc>& arcs) {
    const Buffer<Role> far_ends = ask(
        comm, arcs, [&](Arc arc) { return dataset.nodes.partition.owner(arc.target); },
        [&](Arc arc) { return role_of(arc.target); });
    for (Index i = 0; i < std::ssize(arcs); ++i) roles[first + i] = std::max(role_of(arcs[i].source), far_ends[i]);
  });
  return roles;
}

/// Each edge draws a lot, and low lots are held out. A node's highest lot, each way, stays whatever its value.
Buffer<Role> draw_edge_roles(const Comm& comm, const Settings& settings, const Dataset& dataset) {
  const Range owned = dataset.nodes.owned();
  const auto target_owner = [&](Arc arc) { return dataset.nodes.partition.owner(arc.target); };
  const Random stream(settings.seed, Purpose::kSplit);
  const std::uint64_t key = Random(stream).bits();
  // Opposite arcs share a lot: a symmetric model would read a held-out arc off its reverse.
  const auto lot = [&](Arc arc) {
    const std::uint64_t pair =
        (std::uint64_t{std::min(arc.source, arc.target)} << 32U) | std::max(arc.source, arc.target);
    return static_cast<float>(mix(key + pair) >> 40U) * 0x1p-24F;
  };

  Buffer<float> highest_out(owned.size(), -1);
  Buffer<float> highest_in(dataset.directed ? owned.size() : 0, -1);
  in_rounds(comm, dataset, [&](Index /*first*/, const Buffer<Arc>& arcs) {
    const auto raise = [&](float& highest, Arc arc) { highest = std::max(highest, lot(arc)); };
    for (const Arc arc : arcs) raise(highest_out[arc.source - owned.begin], arc);
    if (!dataset.directed) return;
    for (const Arc arc : scatter(comm, arcs, target_owner)) raise(highest_in[arc.target - owned.begin], arc);
  });
  // Either way counts, so that an arc stays when its reverse must.
  const auto is_highest_at = [&](Node end, Arc arc) {
    return lot(arc) == highest_out[end - owned.begin] ||
           (dataset.directed && lot(arc) == highest_in[end - owned.begin]);
  };

  Buffer<Role> roles(dataset.edges.entries(), Role::kTrain);
  const double held_share = *settings.split.test + *settings.split.valid;
  in_rounds(comm, dataset, [&](Index first, const Buffer<Arc>& arcs) {
    Buffer<Arc> candidates;
    Buffer<Index> entries;
    for (Index i = 0; i < std::ssize(arcs); ++i) {
      if (lot(arcs[i]) >= held_share || is_highest_at(arcs[i].source, arcs[i])) continue;
      candidates.push_back(arcs[i]);
      entries.push_back(first + i);
    }
    const Buffer<std::uint8_t> stays =
        ask(comm, candidates, target_owner, [&](Arc arc) -> std::uint8_t { return is_highest_at(arc.target, arc); });
    for (Index i = 0; i < std::ssize(candidates); ++i) {
      if (stays[i] == 0) roles[entries[i]] = lot(candidates[i]) < *settings.split.test ? Role::kTest : Role::kValid;
    }
  });
  return roles;
}

HeldOut take_out(SparseRows& edges, const Buffer<Role>& roles) {
  HeldOut held;
  for (Index row = 0; row < edges.rows(); ++row) {
    for (Index entry = edges.offsets[row]; entry < edges.offsets[row + 1]; ++entry) {
      if (roles[entry] != Role::kTrain)
        (roles[entry] == Role::kValid ? held.valid : held.test).add_entry_of(edges, entry);
    }
    held.valid.end_row();
    held.test.end_row();
  }
  edges.keep_entries([&](Index entry) { return roles[entry] == Role::kTrain; });
  return held;
}

}  // namespace

void draw_node_roles(const Settings& settings, Dataset& dataset) {
  const auto count = [&](double share) { return std::lround(share * static_cast<double>(dataset.nodes.total())); };
  const Index tests = count(*settings.split.test);
  const Index held = tests + count(*settings.split.valid);
  const Permutation shuffled(dataset.nodes.total(), Random(settings.seed, Purpose::kSplit));
  for (Index row = 0; row < std::ssize(dataset.roles); ++row) {
    const Index place = shuffled(dataset.nodes.owned().begin + row);
    if (place < held) dataset.roles[row] = place < tests ? Role::kTest : Role::kValid;
  }
}

HeldOut split_dataset(const Comm& comm, const Settings& settings, Dataset& dataset) {
  HeldOut held;
  if (*settings.split.kind == "nodes") {
    if (settings.split.file.empty()) draw_node_roles(settings, dataset);
    held = take_out(dataset.edges, roles_from_ends(comm, dataset));
  } else if (*settings.split.kind == "edges") {
    held = take_out(dataset.edges, draw_edge_roles(comm, settings, dataset));
  } else {
    held.valid.offsets.assign(dataset.edges.offsets.size(), 0);
    held.test = held.valid;
  }

  const Partition& current = dataset.nodes.partition;
  const Repartition repartition(comm, current, balanced_partition(comm, current, dataset.edges.offsets));
  repartition.apply(dataset);
  repartition.apply_ragged(held.valid);
  repartition.apply_ragged(held.test);
  return held;
}

SparseRows merge_edges(const SparseRows& first, const SparseRows& second) {
  SparseRows merged;
  merged.offsets.reserve(first.offsets.size());
  merged.columns.reserve(first.entries() + second.entries());
  merged.values.reserve(first.values.size() + second.values.size());
  for (Index row = 0; row < first.rows(); ++row) {
    auto [a, a_end] = first.range(row);
    auto [b, b_end] = second.range(row);
    while (a < a_end || b < b_end) {
      if (b == b_end || (a < a_end && first.columns[a] < second.columns[b])) {
        merged.add_entry_of(first, a++);
      } else {
        merged.add_entry_of(second, b++);
      }
    }
    merged.end_row();
  }
  return merged;
}

}  // namespace krein
