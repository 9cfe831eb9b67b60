#include "io/read/builder.hpp"

#include <algorithm>
#include <cmath>

#include "core/log.hpp"
#include "graph/repartition.hpp"
#include "io/lists.hpp"

namespace krein::io {
namespace {

void add_listed_nodes(const Comm& comm, Dictionary& dictionary, const DataSettings& data, bool bipartite) {
  Index count = 0;
  read_node_list(comm, data.nodes, data, [&](const Strings& ids) {
    comm.agree([&] {
      for (Index i = 0; bipartite && i < ids.size(); ++i) {
        if (std::string_view id = ids[i]; strip_side(id) != GraphSide::kEither) continue;
        fail("{}: {} has no side; in a bipartite graph write source: or target: before it", display_name(data.nodes),
             quote(ids[i]));
      }
    });
    count += ids.size();
    dictionary.add(ids, bipartite ? GraphSide::kEither : GraphSide::kSource);
  });
  count = comm.sum(count);
  if (count == 0) fail("{} has no ids", display_name(data.nodes));
  note("Nodes: {}: {} ids", display_name(data.nodes), format_count(count));
}

/// Rows counted from 0 for ids that count from 1 would shift every node's features, and leave only the last without.
void refuse_shifted_rows(const FeatureFile& file, const Dataset& dataset) {
  const Index rows = file.count_rows();
  if (!file.first_row || file.data.first_row.is_set() || dataset.nodes.total() != rows + 1) return;
  const Index first = *file.first_row;
  const Index bare = first == 0 ? rows : 0;
  Strings ids;
  ids.push_back(std::to_string(bare));
  if (locate(file.input.comm(), dataset.nodes, ids)[0] == kUnknownNode) return;
  ask(file.input.name(),
      fmt::format("its rows have no ids and are counted from {}, which leaves node {} without one", first, bare), "",
      {{fmt::format("data.first_row={}", 1 - first), fmt::format("the ids count from {}", 1 - first)},
       {fmt::format("data.first_row={}", first), "that is right"}});
}

}  // namespace

void log_edges(const Input& input, std::string_view description, const Nodes& nodes, const SparseRows& edges,
               bool directed, const EdgeCounts& counts) {
  const Comm& comm = input.comm();
  std::string weights = "unweighted";
  if (comm.any(!edges.values.empty())) {
    const auto [least, most] = edges.values.empty() ? std::ranges::minmax_result<float>{INFINITY, -INFINITY}
                                                    : std::ranges::minmax(edges.values);
    const float low = comm.min(least);
    weights = fmt::format("weights from {} to {} (data.weighted=false ignores them)", low, comm.max(most));
  }
  const std::string sides = fmt::format(" ({} sources, {} targets)", format_count(nodes.sources().size()),
                                        format_count(nodes.targets().size()));
  note("Edges: {} ({})", input.name(), description);
  note("  {} nodes{}, {} {} edges, {}", format_count(nodes.total()), nodes.bipartite() ? sides : "",
       format_count(counts.kept), directed ? "directed" : "undirected", weights);
  std::string changes;
  for (const auto& [count, what] : {std::pair{counts.repeats, "repeats merged"},
                                    {counts.both_directions, "listed in both directions"},
                                    {counts.self_loops, "self-loops dropped"},
                                    {counts.zeros, "of weight zero dropped"}}) {
    if (count > 0) changes += fmt::format(", {} {}", format_count(count), what);
  }
  if (!changes.empty()) note("  {} listed{}", format_count(counts.listed), changes);
}

GraphBuilder::GraphBuilder(Input& edge_input, FileOrArrays features, Settings& settings)
    : comm_(edge_input.comm()),
      data_(settings.data),
      split_(settings.split),
      dictionary_(comm_),
      relation_names_(comm_),
      edges_{edge_input,  data_,
             dictionary_, fits_observations(settings),
             false,       data_.relation.is("none") ? nullptr : &relation_names_},
      given_features_(std::move(features)) {
  if (data_.bipartite.is(true) && data_.directed.is(true))
    fail("data.bipartite and data.directed are both true, but the edges of a bipartite graph have no direction");
  if (data_.ancestors && !edges_.bipartite) data_.directed.otherwise(true);
  if (data_.count_repeats && edges_.signed_weights)
    fail("data.count_repeats adds repeats up, but loss.kind=gaussian averages them");
  // Opened first, so that a wrong path is noticed before the edges have been read.
  if (std::vector<FeaturesOfType> of_types = by_type(given_features_); !of_types.empty()) {
    typed_features_.emplace(comm_, std::move(of_types), data_);
  } else if (!given_features_.empty()) {
    feature_input_.emplace(open(comm_, given_features_));
  }
}

Dataset GraphBuilder::build(EdgeCounts& counts) {
  const std::string& name = edges_.input.name();
  if (!comm_.any(!edges_.blocks.empty())) fail("{} has no edges", name);
  if (edges_.wants_times() && !edges_.timed) fail("data.time names a column, but {} has no times", name);
  const bool bipartite = edges_.bipartite;
  data_.bipartite = bipartite;
  data_.directed.otherwise(edges_.says_directed && !bipartite);
  if (!bipartite && (data_.feature_side.is_set() || data_.label_side.is_set()))
    fail("data.feature_side and data.label_side name a side, but the graph has one only; set data.bipartite=true");
  if (feature_input_) read_features(given_features_, features(*feature_input_));
  if (features_) {
    features_->finish();
    if (features_->dim == 0) fail("{} has no features", features_->input.name());
    if (features_->side == GraphSide::kEither) features_->side = side_named(data_.feature_side);
    features_->add_nodes(dictionary_, bipartite ? features_->side : GraphSide::kSource);
  }
  if (typed_features_) {
    typed_features_->read(dictionary_, bipartite, edges_.has_types_in_ids);
    if (!bipartite) typed_features_->state_types(edges_);
  }
  if (!data_.nodes.empty()) add_listed_nodes(comm_, dictionary_, data_, bipartite);

  Dataset dataset = edges_.has_relations || edges_.has_types() ? build_typed(counts) : build_plain(counts);
  if (counts.kept == 0) fail("{} has no edges but self-loops or ones of weight zero", name);
  if (features_) {
    refuse_shifted_rows(*features_, dataset);
    dataset.features = features_->place(dataset.nodes);
  }
  if (typed_features_) dataset.features = typed_features_->place(dataset.nodes);
  return dataset;
}

Dataset GraphBuilder::build_plain(EdgeCounts& counts) {
  Dataset dataset{.nodes = dictionary_.number(), .directed = *data_.directed, .timed = edges_.timed};
  edges_.redeem_ends();
  Assembly assembly = edges_.take_assembly(dataset.nodes, dataset.directed);
  const Partition partition = assembly.balanced();
  Repartition(comm_, dataset.nodes.partition, partition).apply_ragged(dataset.nodes.ids);
  dataset.nodes.partition = partition;
  const SparseRows& edges = dataset.edges = assembly.build(partition);
  dataset.weighted = comm_.any(!edges.values.empty());
  if (dataset.timed) {
    dataset.ages = {edges.offsets, edges.columns, std::move(assembly.ages)};
    dataset.first_ages = {edges.offsets, edges.columns, std::move(assembly.first_ages)};
  }
  counts = assembly.counts();
  log_edges(edges_.input, edges_.description, dataset.nodes, edges, dataset.directed, counts);
  return dataset;
}

}  // namespace krein::io
