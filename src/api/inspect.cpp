#include <nlohmann/json.hpp>

#include <algorithm>

#include "api/call.hpp"
#include "graph/fingerprint.hpp"
#include "graph/scaling.hpp"
#include "io/load.hpp"
#include "io/read/triples.hpp"
#include "plan/defaults.hpp"
#include "solve/components.hpp"
#include "train/memory.hpp"

namespace krein {
namespace {

using Json = nlohmann::ordered_json;

/// The median comes from bisection on its value, so no rank sees another's degrees.
Json describe_degrees(const Comm& comm, const SparseRows& edges, Index nodes) {
  const auto count_up_to = [&](Index most) {
    Index count = 0;
    for (Index row = 0; row < edges.rows(); ++row) count += edges.degree(row) <= most ? 1 : 0;
    return comm.sum(count);
  };
  Range degrees{nodes, 0};
  for (Index row = 0; row < edges.rows(); ++row) {
    degrees = {std::min(degrees.begin, edges.degree(row)), std::max(degrees.end, edges.degree(row))};
  }
  degrees = {comm.min(degrees.begin), comm.max(degrees.end)};
  Range median = degrees;
  while (median.size() > 0) {
    const Index middle = median.begin + (median.size() / 2);
    median = 2 * count_up_to(middle) >= nodes ? Range{median.begin, middle} : Range{middle + 1, median.end};
  }
  const double mean = static_cast<double>(comm.sum(edges.entries())) / static_cast<double>(nodes);
  return {{"min", degrees.begin}, {"median", median.begin}, {"mean", mean}, {"max", degrees.end}};
}

/// Over all ranks. `training` is what `krein train` would need with these settings, the graph and features included.
/// The features lose their unused columns.
Json describe_memory(const Comm& comm, Settings settings, Dataset& dataset) {
  const auto all = [&](double bytes) { return comm.sum(static_cast<Index>(bytes)); };
  const Footprint loaded = loaded_footprint(dataset);
  Json bytes{{"graph", all(loaded.graph)}, {"features", all(loaded.features)}};
  if (settings.takes_steps() && comm.any(dataset.edges.entries() > 0)) {
    const Settings request = settings;
    choose_split(comm, dataset, settings);
    choose_training(comm, dataset, request, settings);
    if (dataset.features.is_sparse) Scaling::fit(comm, "none", dataset.features, dataset.roles).apply(dataset.features);
    bytes["training"] = all(training_footprint(comm, Model(comm, settings), dataset).total());
  }
  return bytes;
}

Json describe_types(const Dataset& dataset) {
  Json types = Json::array();
  const std::vector<std::string>& names = dataset.nodes.types.names();
  for (int type = 0; type < std::ssize(names); ++type) {
    types.push_back({{"name", names[type]}, {"nodes", dataset.nodes.of_type(type).size()}});
    const auto block = std::ranges::find(dataset.features.blocks, names[type], &TypeBlock::type);
    if (block != dataset.features.blocks.end()) types.back()["features"] = block->columns.size();
  }
  return types;
}

Json describe_relations(const Comm& comm, const Dataset& dataset) {
  const Relations& relations = dataset.relations;
  const std::vector<Index> counts =
      io::count_by_relation(comm, relations, dataset.triples, dataset.nodes.owned().begin);
  Json all = Json::array();
  for (Relation relation = 0; relation < relations.count(); relation += 2) {
    all.push_back({{"name", relations.names[relation / 2]}, {"triples", counts[relation / 2]}});
    if (!dataset.nodes.types.are_named()) continue;
    for (const auto& [end, to] : {std::pair{"heads", inverse(relation)}, {"tails", relation}}) {
      for (const int type : relations.tail_types[to]) all.back()[end].push_back(dataset.nodes.types.names()[type]);
    }
  }
  return all;
}

Json describe(const api::Call& call) {
  const Comm& comm = call.comm;
  Settings settings = call.settings;
  io::EdgeCounts counts;
  Dataset dataset = call.load(settings, &counts);
  double weight = 0;
  for (Index row = 0; row < dataset.edges.rows(); ++row) weight += dataset.edges.row_sum(row);
  Json facts{{"nodes", dataset.nodes.total()},
             {"edges", counts.kept},
             {"self_loops", counts.self_loops},
             {"total_weight", comm.sum(weight) / (dataset.directed ? 1 : 2)},
             {"directed", dataset.directed},
             {"weighted", dataset.weighted},
             {"bipartite", dataset.nodes.bipartite()},
             {"listed", counts.listed},
             {"repeats", counts.repeats},
             {"both_directions", counts.both_directions},
             {"zero_weights", counts.zeros},
             {"features", dataset.features.dim},
             {"sparse_features", dataset.features.is_sparse},
             {"classes", dataset.labels.classes.size()}};
  facts["triples"] = counts.triples;
  facts["relations"] = describe_relations(comm, dataset);
  facts["types"] = describe_types(dataset);
  facts["degree"] = describe_degrees(comm, dataset.edges, dataset.nodes.total());
  for (const auto& [part, hash] : fingerprint(comm, dataset).parts()) facts["fingerprint"][std::string(part)] = hash;
  facts["bytes"] = describe_memory(comm, settings, dataset);

  dataset.features = {};
  dataset.edges.values = Buffer<float>();
  solve::Transition walk(comm, dataset);
  const solve::Components components(walk);
  facts["components"] = components.count() + components.isolated();
  facts["largest_component"] = components.largest();
  facts["isolated"] = components.isolated();
  return facts;
}

}  // namespace

InspectResult Context::inspect(const GraphInput& graph) const {
  return {describe(api::Call(*this, graph, {})).dump(2, ' ', false, Json::error_handler_t::replace)};
}

}  // namespace krein
