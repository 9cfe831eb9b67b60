#include "graph/split.hpp"

#include <array>
#include <cmath>

#include "comm/route.hpp"
#include "core/error.hpp"
#include "core/random.hpp"
#include "graph/arcs.hpp"
#include "graph/edge_split.hpp"
#include "graph/listed_split.hpp"
#include "graph/merge.hpp"
#include "graph/repartition.hpp"
#include "graph/time_split.hpp"

namespace krein {
namespace {

SparseRows merge_links(const Dataset& dataset, const SparseRows& first, const SparseRows& second) {
  return dataset.relations.any() ? merge_triples(first, second) : merge_edges(first, second);
}

Buffer<Role> roles_from_ends(const Comm& comm, const Dataset& dataset) {
  Buffer<Role> roles(dataset.links().entries());
  const auto role_of = [&](Node node) { return dataset.roles[node - dataset.nodes.owned().begin]; };
  in_rounds(comm, dataset.nodes, dataset.links(), [&](Index first, const Buffer<Arc>& arcs) {
    const Buffer<Role> far_ends = ask(
        comm, arcs, [&](Arc arc) { return dataset.nodes.partition.owner(arc.target); },
        [&](Arc arc) { return role_of(arc.target); });
    for (Index i = 0; i < std::ssize(arcs); ++i) roles[first + i] = std::max(role_of(arcs[i].source), far_ends[i]);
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

void pin_nodes(const Comm& comm, const Buffer<Arc>& pins, Dataset& dataset, Buffer<Arc>& mattered) {
  const auto pin = [&](Arc arc, Node end) {
    if (std::exchange(dataset.roles[end - dataset.nodes.owned().begin], Role::kTrain) != Role::kTrain)
      mattered.push_back(arc);
  };
  for (const Arc arc : pins) pin(arc, arc.source);
  for (const Arc arc : scatter(comm, pins, [&](Arc sent) { return dataset.nodes.partition.owner(sent.target); }))
    pin(arc, arc.target);
}

/// Makes what follows from the triples follow from those that remain.
void forget_held(const Comm& comm, Dataset& dataset, HeldOut& held) {
  Relations& relations = dataset.relations;
  const auto tail_types = [&](const SparseRows& triples) {
    return find_tail_types(comm, dataset.nodes.types, relations, triples);
  };
  dataset.edges = flatten(dataset.triples, dataset.nodes.owned().begin);
  held.rejoined_tail_types = relations.tail_types = tail_types(merge_triples(dataset.triples, held.valid));
  relations.tail_types = tail_types(dataset.triples);
}

}  // namespace

void draw_node_roles(const SplitSpec& spec, Dataset& dataset) {
  const auto count = [&](double share) { return std::lround(share * static_cast<double>(dataset.nodes.total())); };
  const Index tests = count(spec.test);
  const Index held = tests + count(spec.valid);
  const Permutation shuffled(dataset.nodes.total(), Random(spec.seed, Purpose::kSplit));
  for (Index row = 0; row < std::ssize(dataset.roles); ++row) {
    const Index place = shuffled(dataset.nodes.owned().begin + row);
    if (place < held) dataset.roles[row] = place < tests ? Role::kTest : Role::kValid;
  }
}

HeldOut split_dataset(const Comm& comm, const SplitSpec& spec, Dataset& dataset, Buffer<Arc>* pinned) {
  Buffer<Arc> none;
  Buffer<Arc>& pins = pinned != nullptr ? *pinned : none;
  pins = scatter(comm, pins, [&](Arc arc) { return dataset.nodes.partition.owner(arc.source); });
  Buffer<Arc> mattered;
  if (comm.any(!pins.empty())) unlist(pins, dataset, mattered);
  if (spec.kind == "time" && !dataset.timed)
    fail("split.kind is time, but the edges have no times; name their column in data.time");
  SplitSpec drawn = spec;
  if (comm.any(dataset.listed.valid.rows() > 0)) drawn.valid = 0;
  if (comm.any(dataset.listed.test.rows() > 0)) drawn.test = 0;
  HeldOut held = take_listed(dataset);

  Buffer<Role> roles;
  TimeCuts cuts;
  if (spec.kind == "nodes") {
    if (!spec.has_roles) draw_node_roles(spec, dataset);
    pin_nodes(comm, pins, dataset, mattered);
    roles = roles_from_ends(comm, dataset);
  } else if (spec.kind == "edges") {
    roles = draw_edge_roles(comm, drawn, dataset);
  } else if (spec.kind == "time") {
    const SparseRows first_ages = ages_of(dataset.edges, dataset, INFINITY);
    cuts = cut_by_age(comm, first_ages.values, drawn.valid, drawn.test);
    for (const float age : first_ages.values) roles.push_back(cuts.role_of(age));
  }
  for (const Arc arc : roles.empty() ? none : pins) {
    along(dataset, dataset.links(), arc, [&](Index /*row*/, Index entry) {
      if (std::exchange(roles[entry], Role::kTrain) != Role::kTrain) mattered.push_back(arc);
    });
  }
  pins = std::move(mattered);
  if (!roles.empty()) {
    const HeldOut taken = take_out(dataset.links(), std::exchange(roles, {}));
    held = {merge_links(dataset, held.valid, taken.valid), merge_links(dataset, held.test, taken.test)};
  }
  if (dataset.relations.any()) forget_held(comm, dataset, held);
  if (dataset.timed) {
    held.rejoined_ages = ages_of(merge_edges(dataset.edges, held.valid), dataset, cuts.test);
    dataset.ages = ages_of(dataset.edges, dataset, cuts.valid);
    dataset.first_ages = {};
  }

  const Partition& current = dataset.nodes.partition;
  const Repartition repartition(comm, current, balanced_partition(comm, current, dataset.links().offsets));
  repartition.apply(dataset);
  repartition.apply_ragged(held.valid);
  repartition.apply_ragged(held.test);
  repartition.apply_if_any(held.rejoined_ages);
  if (!dataset.relations.any()) make_room(dataset.edges, held.valid);  // now, while no model takes the memory
  return held;
}

void rejoin(Dataset& dataset, HeldOut& held) {
  if (dataset.relations.any()) {
    dataset.triples = merge_triples(dataset.triples, held.valid);
    dataset.edges = flatten(dataset.triples, dataset.nodes.owned().begin);
  } else {
    merge_into(dataset.edges, held.valid);
  }
  if (!held.rejoined_tail_types.empty()) dataset.relations.tail_types = held.rejoined_tail_types;
  dataset.ages = held.rejoined_ages;
  held.valid = SparseRows();
  held.valid.offsets.assign(dataset.edges.offsets.size(), 0);
  std::ranges::replace(dataset.roles, Role::kValid, Role::kTrain);
}

}  // namespace krein
