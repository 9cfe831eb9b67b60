#include "query/newcomers.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/log.hpp"
#include "graph/fetch.hpp"
#include "graph/product.hpp"
#include "graph/reshape.hpp"
#include "io/lookup.hpp"
#include "run/fold_in.hpp"

namespace krein::query {
namespace {

NewNodes from_features(const ServedModel& served, const NewNodeInput& input) {
  const Comm& comm = served.comm;
  const Model& model = served.model;
  const auto* arrays = std::get_if<FeatureArrays>(&input.features);
  if (arrays == nullptr || comm.any(arrays->ids.size() > 0)) {
    GraphViews views;
    const io::FileOrArrays features = views.given(comm, input.features);
    return embed_file(comm, model, features, views.given(input.edges),
                      [&]() -> const Dataset& { return served.graph().dataset; });
  }
  if (is_given(input.edges)) fail("new nodes with edges need ids beside their features");
  require_encoder(model);
  NewNodes found;
  comm.agree([&] {
    Features rows = copy_of(*arrays, model.data.feature_dim);
    const std::vector<std::string>& names = model.scaling.names;
    if (!names.empty() && !arrays->names.empty() && names != arrays->names)
      fail("the features have the columns {}, but the model was trained on {}", arrays->names, names);
    io::check_features(rows, true);
    reshape(rows, model.data.feature_dim, model.data.is_sparse);
    found = encode_checked(model, {}, std::move(rows));
  });
  return found;
}

/// The listed edges that join a new node to one of the run's.
struct Joins {
  Strings ids;  ///< of the new ends
  Buffer<Node> old_ends;
  Buffer<std::uint8_t> starts_new;
  Index others = 0;
};

/// `featured` are new nodes even if the run has their ids, unless the graph is bipartite and sides must tell.
Joins read_joins(const ServedModel& served, const Source<EdgeArrays>& edges, const Nodes* featured) {
  const Nodes& old = served.model.nodes;
  Joins joins;
  read_pairs(served.comm, edges, served.lists, [&](const Ids& sources, const Ids& targets) {
    const std::array ids{to_strings(sources), to_strings(targets)};
    std::array known{io::locate(served.comm, old, ids[0], io::GraphSide::kSource),
                     io::locate(served.comm, old, ids[1], io::GraphSide::kTarget)};
    std::array<std::vector<bool>, 2> is_new;
    for (size_t end = 0; end < 2; ++end) {
      const Buffer<Node> found = featured != nullptr ? io::locate(served.comm, *featured, ids[end]) : Buffer<Node>();
      for (size_t i = 0; i < known[end].size(); ++i) {
        const bool has_row = featured != nullptr && found[i] != io::kUnknownNode;
        if (has_row && !old.bipartite()) known[end][i] = io::kUnknownNode;
        is_new[end].push_back(known[end][i] == io::kUnknownNode && (has_row || featured == nullptr));
      }
    }
    for (size_t i = 0; i < known[0].size(); ++i) {
      const size_t end = is_new[0][i] ? 0 : 1;
      if (!is_new[end][i] || known[1 - end][i] == io::kUnknownNode) {
        ++joins.others;
        continue;
      }
      joins.ids.push_back(ids[end][static_cast<Index>(i)]);
      joins.old_ends.push_back(known[1 - end][i]);
      joins.starts_new.push_back(end == 0 ? 1 : 0);
    }
  });
  return joins;
}

void add_links(const ServedModel& served, const Source<EdgeArrays>& edges, bool has_features, NewNodes& found) {
  const Comm& comm = served.comm;
  const Model& model = served.model;
  const std::string origin = name_of(edges, "the edges");
  Joins joins = read_joins(served, edges, has_features ? &found.nodes : nullptr);
  if (!comm.any(joins.ids.size() > 0) && !has_features)
    fail("{} has no edge between a new node and one of {}", origin, served.name());
  if (const Index others = comm.sum(joins.others); others > 0)
    note("{} edges of {} do not join a new node to an old one, and are not used", format_count(others), origin);
  if (model.nodes.bipartite()) {
    found.are_targets = comm.any(std::ranges::count(joins.starts_new, 0) > 0);
    if (found.are_targets && comm.any(std::ranges::count(joins.starts_new, 1) > 0))
      fail("{} has both new sources and new targets; give one side at a time", origin);
  }
  if (!has_features) {
    found.nodes = io::unite_nodes(comm, {.ids = joins.ids}, {});
    found.outputs = Matrix<float>(found.nodes.owned().size(), model.outputs.cols);
  }

  const Buffer<Node> numbers = io::locate(comm, found.nodes, joins.ids);
  const bool is_directed = model.settings.data.directed.is(true) && !model.nodes.bipartite();
  Buffer<WeightedArc> arcs(numbers.size());
  for (size_t i = 0; i < arcs.size(); ++i)
    arcs[i] = {numbers[i], joins.old_ends[i], is_directed && joins.starts_new[i] == 0 ? 0.0F : 1.0F};
  arcs = scatter(comm, arcs, [&](WeightedArc arc) { return found.nodes.partition.owner(arc.source); });
  std::ranges::sort(arcs, {}, [](WeightedArc arc) { return std::tuple(arc.source, arc.target, -arc.weight); });
  found.links.clear();
  auto arc = arcs.begin();
  for (Index node = found.nodes.owned().begin; node < found.nodes.owned().end; ++node, found.links.end_row()) {
    for (const auto first = arc; arc != arcs.end() && arc->source == node; ++arc) {
      if (arc == first || arc->target != (arc - 1)->target) found.links.add(arc->target, arc->weight);
    }
  }
}

}  // namespace

NewNodes read_new_nodes(const ServedModel& served, const NewNodeInput& input) {
  const Model& model = served.model;
  const bool has_features = is_given(input.features);
  if (!is_given(input)) fail("new nodes need --features, --edges or both");
  NewNodes found = has_features ? from_features(served, input) : NewNodes();
  found.links.offsets.assign(found.outputs.rows + 1, 0);
  if (!is_given(input.edges)) return found;

  if (model.relations.any() && !(has_features && model.towers.any(&EncoderTraits::reads_edges)))
    fail("under relations a new node is known by its --features alone; to learn from its triples, see warm_start.from");
  if (model.relations.any()) return found;
  const bool folds_in = !has_features || model.towers.are_several();
  if (folds_in && model.plan.protocol.measures_error)
    fail(
        "this model fits the values of edges, so a new node needs training: see warm_start.from and warm_start.freeze");
  if (folds_in || model.plan.has_ranker) {
    add_links(served, input.edges, has_features, found);
    fold_in(served.comm, model, found);
  } else if (!model.towers.any(&EncoderTraits::reads_edges)) {
    note("{} is not read: this model's encoder needs features alone", name_of(input.edges, "the edges"));
  }
  return found;
}

NewNodes chosen(const Comm& comm, const NewNodes& found, Strings ids, std::string_view origin) {
  const Partition& partition = found.nodes.partition;
  const Buffer<Node> numbers = io::require_nodes(comm, found.nodes, ids, origin);
  NewNodes some;
  some.nodes.ids = std::move(ids);
  some.outputs = fetch_rows(comm, partition, found.outputs, numbers);
  if (found.features.dim > 0) some.features = fetch_features(comm, partition, found.features, numbers);
  some.links = fetch_ragged(comm, partition, found.links, numbers);
  some.are_targets = found.are_targets;
  return some;
}

NewNodes in_given_order(const Comm& comm, const NewNodeInput& input, NewNodes found) {
  const auto* arrays = std::get_if<FeatureArrays>(&input.features);
  if (arrays == nullptr || !has_ids(found)) return found;
  return chosen(comm, found, to_strings(arrays->ids), "the new nodes");
}

}  // namespace krein::query
