#include "run/warm_start.hpp"

#include <array>

#include "config/field.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "graph/fetch.hpp"
#include "io/graph_file.hpp"
#include "io/lookup.hpp"
#include "run/folder.hpp"

namespace krein {
namespace {

/// The settings that give the weights their meaning.
constexpr std::array kShape{"model.encoder",        "model.similarity", "model.dim",    "model.hidden",
                            "model.negative_share", "model.context",    "data.scaling", "model.own_vectors",
                            "hybrid.dim",           "model.relations"};

/// The old number of each of this rank's nodes, or `kUnknownNode`.
Buffer<Node> match(const Comm& comm, const Nodes& old, const Nodes& nodes) {
  Buffer<Node> found = io::locate(comm, old, nodes.ids, io::GraphSide::kSource);
  if (!nodes.bipartite()) return found;
  const Buffer<Node> targets = io::locate(comm, old, nodes.ids, io::GraphSide::kTarget);
  for (Index row = 0; row < std::ssize(found); ++row) {
    if (nodes.owned().begin + row >= nodes.targets().begin) found[row] = targets[row];
  }
  return found;
}

/// The same for each `Relation`.
Buffer<Relation> match(const Relations& old, const Relations& relations) {
  Buffer<Relation> numbers;
  for (const std::string& name : relations.names) {
    const std::optional<Relation> found = old.find(name);
    numbers.insert(numbers.end(), {found.value_or(kUnknownRelation), found ? inverse(*found) : kUnknownRelation});
  }
  return numbers;
}

}  // namespace

WarmStart::WarmStart(const Comm& comm, Settings& settings)
    : comm_(comm), settings_(settings.warm_start), old_(load_run(comm, settings_.from)) {
  if (old_.settings.walk.hierarchical || settings.walk.hierarchical) {
    fail("warm_start.from cannot go with walk.hierarchical, whose tree belongs to one graph");
  }
  if (!settings.data.first_index.is_set()) settings.data.first_index = old_.settings.data.first_index;
  const std::vector<config::Field> now = config::fields(settings);
  const std::vector<config::Field> then = config::fields(old_.settings);
  for (size_t i = 0; i < now.size(); ++i) {
    if (std::ranges::find(kShape, now[i].key) == kShape.end() || then[i].text() == "auto") continue;
    if (now[i].text() != "auto" && now[i].text() != then[i].text()) {
      fail("{} is {}, but a warm start from {} needs its {}", now[i].key, now[i].text(), settings_.from.string(),
           then[i].text());
    }
    now[i].parse(then[i].text());
  }
  if (!settings.split.kind.is("none") && !settings.split.kind.is("nodes") && !settings.loss.kind.is_set())
    settings.model.ranker.otherwise(old_.plan.has_ranker);
  // Old triples keep their scores only if their relations stay too.
  if (settings_.freeze && old_.relations.any()) settings.train.relation_rate.otherwise(0);
  if (settings_.freeze && old_.reads_features()) {
    fail("warm_start.freeze is for tables; krein embed gives new nodes their vectors from a network that stays fixed");
  }
}

void WarmStart::check(const Dataset& dataset) const {
  if (old_.nodes.bipartite() != dataset.nodes.bipartite()) {
    fail("warm_start.from: one of {} and the new graph is bipartite, and the other is not", settings_.from.string());
  }
  if (old_.relations.any() != dataset.relations.any())
    fail("warm_start.from: one of {} and the new graph has relations, and the other has none", settings_.from.string());
  if (!old_.reads_features()) return;
  const Features& features = dataset.features;
  const Index inputs = old_.data.feature_dim;
  if (features.is_sparse != old_.data.is_sparse) {
    fail("warm_start.from: the network of {} takes {} features", settings_.from.string(),
         old_.data.is_sparse ? "sparse" : "dense");
  }
  const auto start_of = [](const TypeBlock& block) {
    return std::tuple(block.type, block.columns.begin, block.is_sparse);
  };
  if (!std::ranges::equal(features.blocks, old_.scaling.blocks, {}, start_of, start_of)) {
    fail("warm_start.from: the types of {} have features of other widths, or other types have them",
         settings_.from.string());
  }
  if (!features.is_sparse && features.dim != inputs) {
    fail("the nodes have {} features, but the network of {} takes {}", features.dim, settings_.from.string(), inputs);
  }
}

/// A pin keeps only the graph's own triples in training, so it cannot help where a file of held-out ones alone has one.
void WarmStart::refuse_seen_triples(const Dataset& old, const Buffer<Node>& numbers, const Dataset& dataset) const {
  const Buffer<Relation> relations = match(dataset.relations, old.relations);
  const Buffer<Node> tails = fetch_values(comm_, old.nodes.partition, numbers, old.triples.columns);
  Buffer<Triple> seen;
  for (Index row = 0; row < old.triples.rows(); ++row) {
    for (auto [entry, end] = old.triples.range(row); entry < end && numbers[row] != io::kUnknownNode; ++entry)
      seen.push_back({numbers[row], relations[relation_of(old.triples, entry)], tails[entry]});
  }
  Index leaks = 0;
  for (const Triple triple :
       scatter(comm_, seen, [&](Triple sent) { return dataset.nodes.partition.owner(sent.head); })) {
    const auto is_in = [&, row = triple.head - dataset.nodes.owned().begin](const SparseRows& triples) {
      return row < triples.rows() && find_triple(triples, row, triple.relation, triple.tail) >= 0;
    };
    leaks += (is_in(dataset.listed.valid) || is_in(dataset.listed.test)) && !is_in(dataset.triples) ? 1 : 0;
  }
  if (leaks = comm_.sum(leaks) / 2; leaks > 0) {
    fail(
        "warm_start.from: {} was trained on {} triples of split.valid_edges or split.test_edges; move them to the "
        "edges",
        settings_.from.string(), format_count(leaks));
  }
}

Buffer<Arc> WarmStart::seen_edges(const Dataset& dataset) const {
  const Dataset old = io::GraphFile(comm_, open_run(comm_, old_.folder, &RunPaths::graph)).read_split(old_.nodes).first;
  const Buffer<Node> numbers = match(comm_, dataset.nodes, old.nodes);
  if (old.relations.any()) refuse_seen_triples(old, numbers, dataset);
  const Buffer<Node> targets = fetch_values(comm_, old.nodes.partition, numbers, old.edges.columns);
  Buffer<Arc> arcs;
  for (Index row = 0; row < old.edges.rows(); ++row) {
    for (Index entry = old.edges.offsets[row]; entry < old.edges.offsets[row + 1]; ++entry) {
      if (numbers[row] == io::kUnknownNode || targets[entry] == io::kUnknownNode) continue;
      arcs.push_back({numbers[row], targets[entry]});
      // A model that cannot tell the directions apart has seen the reverse as well.
      if (old.directed) arcs.push_back({targets[entry], numbers[row]});
    }
  }
  return arcs;
}

void WarmStart::keep_scaling(Scaling& scaling) const {
  if (!old_.reads_features()) return;
  const auto keep = [](const Scaling& old, Scaling& now) {
    for (Buffer<float> Scaling::*values : {&Scaling::shift, &Scaling::factor}) {
      each_shared_input(old, now, std::ssize(now.*values),
                        [&](Index from, Index to) { (now.*values)[to] = (old.*values)[from]; });
    }
  };
  keep(old_.scaling, scaling);
  for (size_t part = 0; part < scaling.parts.size(); ++part) keep(old_.scaling.parts[part], scaling.parts[part]);
}

void WarmStart::fill(const Dataset& dataset, Model& model) const {
  const Nodes& nodes = dataset.nodes;
  const Buffer<Relation> old_relations = match(old_.relations, dataset.relations);
  const Buffer<Node> old_nodes = match(comm_, old_.nodes, nodes);
  const Index known = nodes.total() - comm_.sum<Index>(std::ranges::count(old_nodes, io::kUnknownNode));
  if (known == 0 && !old_.reads_features())
    fail("warm_start.from: no node of the graph is in {}", settings_.from.string());
  model.towers.inherit(old_.towers, {old_nodes, old_.nodes.partition, old_.outputs, old_.scaling, model.scaling,
                                     settings_.freeze, old_relations});
  model.ranker.copy_from(old_.ranker);
  if (old_.reads_features()) note("warm start: the network of {}", settings_.from.string());
  if (old_.towers.every(&EncoderTraits::reads_features)) return;
  note("warm start: {} nodes {} their vectors of {}, and {} are new", format_count(known),
       settings_.freeze ? "keep" : "begin from", settings_.from.string(), format_count(nodes.total() - known));
}

}  // namespace krein
