#include "train/memory.hpp"

#include <cmath>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/parallel.hpp"
#include "model/similarity.hpp"
#include "plan/plan.hpp"

// Sizes are doubles, since settings that are to be refused would overflow an integer.
namespace krein {
namespace {

/// `Groups` numbers a rank's slots, and the rows that other ranks ask it for, in 31 bits.
constexpr double kMaxSlots = 0x1p30;

constexpr double kNumber = sizeof(float);
constexpr double kPerSlot = 56;  ///< its node, its row's address, its weights and its cells in `Groups`
constexpr double kPerPair = 12;  ///< a score with two derivatives, or a pair of a walk
constexpr double kPerNode = 44;  ///< two `Cumulative`s, its exposure and its places in a `Question`

double real(Index count) { return static_cast<double>(count); }

template <class... Lists>
double bytes_of(const Lists&... lists) {
  return static_cast<double>((std::span(lists).size_bytes() + ...));
}
double bytes_of(const SparseRows& rows) { return bytes_of(rows.offsets, rows.columns, rows.values); }

/// The rows that so many edges or walks name.
double slots_of(const Settings& s, const Dataset& dataset, double samples) {
  if (!s.walks()) return (2 * samples) + (std::ceil(samples / real(*s.sample.group)) * real(*s.sample.negatives));
  return samples * real(*s.walk.length) * (1 + (s.walk.hierarchical ? std::log2(dataset.nodes.total()) : 1));
}

double own_samples(const Comm& comm, const Settings& s) { return real(divide_up(*s.sample.batch, comm.size())); }

/// `distinct` nodes pass through it in a step.
void add_network(const Comm& comm, const Settings& s, const Dataset& dataset, Index outputs, double distinct,
                 Footprint& need) {
  const Features& features = dataset.features;
  std::vector<Index> widths = *s.model.hidden;
  widths.push_back(outputs);
  double weights = 0;
  double units = 0;
  Index inputs = features.dim;
  for (const Index width : widths) {
    weights += kNumber * real(std::exchange(inputs, width) + 1) * real(width);
    units += kNumber * real(width);
  }
  // The value, the best so far and the finished model's copy; the gradient and the other ranks' addends; Adam's
  // moments.
  need.replicated += (comm.is_alone() ? 3 : 5) * weights;
  need.model += 2 * weights / comm.size();
  // Features as served, fetched and dropped out; activations and their gradients.
  need.batch += distinct * ((3 * need.features / std::max(1.0, real(features.rows()))) + (2 * units));
}

std::string describe(const Footprint& need) {
  std::string parts;
  for (const auto& [name, bytes] : {std::pair{"graph", need.graph},
                                    {"features", need.features},
                                    {"model", need.model},
                                    {"batch", need.batch},
                                    {"on every rank", need.replicated},
                                    {"walks", need.walks}}) {
    if (bytes >= need.total() / 100)
      parts += fmt::format("{}{} {}", parts.empty() ? "" : ", ", name, format_bytes(bytes));
  }
  return fmt::format("{} ({})", format_bytes(need.total()), parts);
}

}  // namespace

Footprint loaded_footprint(const Dataset& dataset) {
  const Features& features = dataset.features;
  return {bytes_of(dataset.nodes.ids.offsets, dataset.nodes.ids.bytes, dataset.roles) + bytes_of(dataset.edges) +
              bytes_of(dataset.labels.of_node),
          features.is_sparse ? bytes_of(features.sparse) : kNumber * real(features.dense.rows * features.dense.cols)};
}

Footprint training_footprint(const Comm& comm, const Settings& s, const Dataset& dataset, bool is_placed) {
  const Similarity::Shape shape = make_similarity(similarity_spec(s.model))->shape;
  const Index sides = *s.model.context ? 2 : 1;
  const bool is_table = *s.model.encoder == "table";
  const double owned = real(dataset.nodes.owned().size());
  const double nodes = real(dataset.nodes.total());
  const double vector = kNumber * real(shape.width);
  const double adjacency = bytes_of(dataset.edges);

  Footprint need = loaded_footprint(dataset);
  const bool keeps_best_table = is_table && *s.split.valid > 0 && !*s.split.rejoin;
  need.model = owned * ((real(sides) * (((keeps_best_table ? 2 : 1) * vector) + kNumber)) + kPerNode);
  // Running shares of the weights, and the adjacency that is built anew when validation edges rejoin.
  need.model += bytes_of(dataset.edges.values) + (*s.split.rejoin ? adjacency : 0);
  // The edges renumbered, and a strip of the table on its way out and in.
  if (is_placed) need.model += adjacency + (owned * (kPerSlot + (real(sides) * vector / 4)));

  const double samples = own_samples(comm, s);
  const double slots = slots_of(s, dataset, samples);
  need.batch = slots * (vector + kPerSlot);
  if (*s.model.encoder == "gcn") {
    // A node brings in its neighbours: their sparse features into its smoothed row, and their activations into a step.
    const double reach = 1 + (real(comm.sum(dataset.edges.entries())) / nodes);
    const double dense = owned * kNumber * real(dataset.features.dim);
    need.model += (3 * adjacency) + (owned * real(sides) * vector) +
                  std::min(reach * need.features, (dataset.features.is_sparse ? 2 : 1) * dense);
    add_network(comm, s, dataset, shape.width * sides, std::min(slots * reach, nodes), need);
  } else if (!is_table) {
    add_network(comm, s, dataset, shape.width * sides, std::min(slots, nodes), need);
  } else if (!comm.is_alone()) {
    need.batch += 2 * vector * std::min(slots, nodes * real(sides));  // the rows fetched and served
  }

  const double group = std::min(real(*s.sample.group), samples);
  const double anchors = group * real(s.walks() ? *s.walk.length : 1);
  need.replicated += thread_count() * ((2 * kNumber * real(shape.lifted) * slots_of(s, dataset, group)) +
                                       (kPerPair * anchors * real(*s.sample.negatives)));
  if (!s.walks()) return need;
  need.batch += kPerPair * slots * real(std::min(*s.walk.window, *s.walk.length));
  need.replicated += sizeof(Node) * nodes;
  if (!comm.is_alone()) need.walks = comm.sum(adjacency) / comm.host().size();
  return need;
}

void require_memory(const Comm& comm, const Settings& settings, const Dataset& dataset, Headroom room, bool is_placed) {
  const double slots = slots_of(settings, dataset, own_samples(comm, settings));
  if (slots > kMaxSlots) {
    fail(
        "a step would name {:.3g} rows on each rank, and the limit is {:.3g}; lower sample.batch or sample.negatives, "
        "or raise sample.group",
        slots, kMaxSlots);
  }
  const Footprint need = training_footprint(comm, settings, dataset, is_placed);
  const std::vector<Footprint> all = comm.all_gather(need);
  note("memory: about {} for {}", describe(std::ranges::max(all, {}, &Footprint::total)),
       comm.is_alone() ? "the one rank" : "the largest rank");

  const Comm host = comm.host();
  const double host_need = host.sum(need.total());
  const double host_room = room.host + host.sum(need.loaded());
  const double process_room = room.process + need.loaded();
  const double divisible = comm.sum(need.loaded() + need.model + need.batch);
  comm.agree([&] {
    const bool host_fits = host_need <= host_room;
    if (host_fits && need.total() <= process_room) return;
    const std::string lack = host_fits
                                 ? fmt::format("rank {} needs {}, and its address space is limited to {}", comm.rank(),
                                               format_bytes(need.total()), format_bytes(process_room))
                                 : fmt::format("the host of rank {} needs {}, and has {}", comm.rank(),
                                               format_bytes(host_need), format_bytes(host_room));
    const double spare = std::min(host_room / host.size(), process_room) - need.replicated - need.walks;
    if (spare <= 0) {
      fail(
          "not enough memory: {}. More ranks would not help, since each keeps {}; put fewer on a host, or lower "
          "model.hidden, model.dim or sample.group",
          lack, format_bytes(need.replicated + need.walks));
    }
    fail(
        "not enough memory: {}. About {:.0f} ranks would do, with {} on each such host; or lower model.dim or "
        "sample.batch",
        lack, std::max(std::ceil(divisible / spare), comm.size() + 1.0), host.size());
  });
}

}  // namespace krein
