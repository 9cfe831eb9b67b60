#include "train/memory.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/parallel.hpp"
#include "rank/fitting.hpp"
#include "rank/paths.hpp"
#include "sample/sampler.hpp"
#include "train/trainer.hpp"

namespace krein {
namespace {

/// `Groups` numbers a rank's slots, and the rows that other ranks ask it for, in 31 bits.
constexpr double kMaxSlots = 0x1p30;

double own_slots(const Comm& comm, const SamplerSpec& sampler, const Dataset& dataset) {
  return sampler.slots(real(divide_up(sampler.batch, comm.size())), dataset.nodes.total());
}

Footprint ranker_footprint(const Comm& comm, const Model& model, const Dataset& dataset) {
  constexpr double kPerDirectedEdge = 96;  // both ways with a weight, on the way to their owners
  if (!model.plan.has_ranker) return {};
  Footprint need{.model = loaded_footprint(dataset).features};
  need.replicated += (kBytesPerList * real(std::min(kMostLists, dataset.nodes.total()))) +
                     (real(dataset.nodes.total()) / 4) +  // two sets of bits
                     (2 * real(thread_count() * std::min(PathCounter::kCells, dataset.nodes.total())));
  // Paths follow a copy of the edges if that has other strengths, or no directions.
  const bool has_strengths = dataset.weighted || model.plan.towers.front().sampler.half_life > 0;
  const double entries = real(dataset.edges.entries());
  const double paths = bytes_of(dataset.edges.offsets) +
                       (Footprint::kNumber * entries * (has_strengths ? 2 : 1) * (dataset.directed ? 2 : 1));
  need.model += dataset.directed ? kPerDirectedEdge * entries : (has_strengths ? paths : 0);
  if (!comm.is_alone()) need.adjacency += comm.sum(paths) / comm.host().size();
  return need;
}

/// What a rank needs beside what it has, which counts the parts that are loaded already.
struct MemoryBalance {
  /// Collective.
  MemoryBalance(const Comm& host, const Footprint& need, Headroom room)
      : host_need(host.sum(need.total())),
        host_room(room.host + host.sum(need.loaded())),
        process_need(need.total()),
        process_room(room.process + need.loaded()) {}

  bool host_fits() const { return host_need <= host_room; }
  bool fits() const { return host_fits() && process_need <= process_room; }

  double host_need;
  double host_room;
  double process_need;
  double process_room;
};

std::string describe(const Footprint& need) {
  std::string parts;
  for (const auto& [name, bytes] : {std::pair{"graph", need.graph},
                                    {"features", need.features},
                                    {"model", need.model},
                                    {"batch", need.batch},
                                    {"on every rank", need.replicated},
                                    {"whole adjacency", need.adjacency}}) {
    if (bytes >= need.total() / 100)
      parts += fmt::format("{}{} {}", parts.empty() ? "" : ", ", name, format_bytes(bytes));
  }
  return fmt::format("{} ({})", format_bytes(need.total()), parts);
}

}  // namespace

Footprint loaded_footprint(const Dataset& dataset) {
  const Features& features = dataset.features;
  return {bytes_of(dataset.nodes.ids.offsets, dataset.nodes.ids.bytes, dataset.roles) + bytes_of(dataset.edges) +
              bytes_of(dataset.triples) + bytes_of(dataset.labels.of_node),
          features.is_sparse ? bytes_of(features.sparse)
                             : Footprint::kNumber * real(features.dense.rows * features.dense.cols)};
}

Footprint training_footprint(const Comm& comm, const Model& model, const Dataset& dataset, bool is_placed) {
  Footprint need = loaded_footprint(dataset);
  // Edges rejoin in place, but triples and their pairs are built anew.
  if (model.plan.validation.rejoins && dataset.relations.any())
    need.model += bytes_of(dataset.edges) + bytes_of(dataset.triples);
  const bool has_best = keeps_best(model) && model.plan.validation.holds_out;
  for (const Tower& tower : model.towers.all) {
    tower.add_footprint({dataset, own_slots(comm, tower.spec.sampler, dataset), has_best, is_placed}, need);
    add_sampler_footprint(comm, tower.spec.sampler, dataset, need);
  }
  const Footprint ranker = ranker_footprint(comm, model, dataset);
  for (double Footprint::*part : {&Footprint::model, &Footprint::replicated, &Footprint::adjacency})
    need.*part += ranker.*part;
  if (model.towers.are_several())
    need.model += Footprint::kNumber * real(dataset.edges.rows() * model.towers.shape().columns());
  return need;
}

Headroom spare_memory(const Comm& comm, const Model& model, const Dataset& dataset, Headroom room, bool is_placed) {
  const MemoryBalance balance(comm.host(), training_footprint(comm, model, dataset, is_placed), room);
  return {balance.host_room - balance.host_need, balance.process_room - balance.process_need};
}

void drop_oversized_ranker(const Comm& comm, const Dataset& dataset, const Settings& request, Settings& settings,
                           Headroom room) {
  if (request.model.ranker.is_set() || !settings.model.ranker.is(true)) return;
  if (!comm.any(!MemoryBalance(comm.host(), training_footprint(comm, Model(comm, settings), dataset), room).fits()))
    return;
  note("no ranker: it needs all the edges on each host, and memory has no room for it");
  settings.model.ranker = false;
}

bool has_room_to_place(const Comm& comm, const Model& model, const Dataset& dataset, Headroom room) {
  return !comm.any(!MemoryBalance(comm.host(), training_footprint(comm, model, dataset, true), room).fits());
}

void require_memory(const Comm& comm, const Model& model, const Dataset& dataset, Headroom room, bool is_placed) {
  double slots = 0;
  for (const TowerSpec& tower : model.plan.towers) slots = std::max(slots, own_slots(comm, tower.sampler, dataset));
  if (slots > kMaxSlots) {
    fail(
        "a step would name {:.3g} rows on each rank, and the limit is {:.3g}; lower sample.batch or sample.negatives, "
        "or raise sample.group",
        slots, kMaxSlots);
  }
  const Footprint need = training_footprint(comm, model, dataset, is_placed);
  const std::vector<Footprint> all = comm.all_gather(need);
  note("memory: about {} for {}", describe(std::ranges::max(all, {}, &Footprint::total)),
       comm.is_alone() ? "the one rank" : "the largest rank");

  const Comm host = comm.host();
  const MemoryBalance balance(host, need, room);
  const double divisible = comm.sum(need.loaded() + need.model + need.batch);
  const double for_ranker = ranker_footprint(comm, model, dataset).total();
  Footprint unranked = need;
  unranked.model -= for_ranker;
  const bool fits_unranked = !comm.any(!MemoryBalance(host, unranked, room).fits());
  comm.agree([&] {
    if (balance.fits()) return;
    const std::string lack = balance.host_fits()
                                 ? fmt::format("rank {} needs {}, and its address space is limited to {}", comm.rank(),
                                               format_bytes(need.total()), format_bytes(balance.process_room))
                                 : fmt::format("the host of rank {} needs {}, and has {}", comm.rank(),
                                               format_bytes(balance.host_need), format_bytes(balance.host_room));
    if (fits_unranked) {
      fail("not enough memory: {}. The ranker takes {} on that rank, and the run would fit with model.ranker=false",
           lack, format_bytes(for_ranker));
    }
    const double spare =
        std::min(balance.host_room / host.size(), balance.process_room) - need.replicated - need.adjacency;
    if (spare <= 0) {
      fail(
          "not enough memory: {}. More ranks would not help, since each keeps {}; put fewer on a host, or lower "
          "model.hidden, model.dim or sample.group",
          lack, format_bytes(need.replicated + need.adjacency));
    }
    fail(
        "not enough memory: {}. About {:.0f} ranks would do, with {} on each such host; or lower model.dim or "
        "sample.batch",
        lack, std::max(std::ceil(divisible / spare), comm.size() + 1.0), host.size());
  });
}

}  // namespace krein
