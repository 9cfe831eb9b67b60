#include "run/warm_start.hpp"

#include <array>

#include "config/field.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "graph/fetch.hpp"
#include "io/lookup.hpp"
#include "run/folder.hpp"

namespace krein {
namespace {

/// The settings that give the weights their meaning.
constexpr std::array kShape{"model.encoder",        "model.similarity", "model.dim",   "model.hidden",
                            "model.negative_share", "model.context",    "data.scaling"};

/// Rows are fetched this many at a time, so that the table is not held a third time.
constexpr Index kRowsAtOnce = Index{1} << 16U;

/// The old number of each of this rank's nodes, or `kUnknownNode`.
Buffer<Node> match(const Comm& comm, const Nodes& old, const Nodes& nodes) {
  Buffer<Node> found = io::locate(comm, old, nodes.ids, io::Side::kSource);
  if (!nodes.bipartite()) return found;
  const Buffer<Node> targets = io::locate(comm, old, nodes.ids, io::Side::kTarget);
  for (Index row = 0; row < std::ssize(found); ++row) {
    if (nodes.owned().begin + row >= nodes.targets().begin) found[row] = targets[row];
  }
  return found;
}

/// Calls `visit(old place, new place)` for the first `count` inputs, or for the sparse columns that both keep.
template <class Visit>
void each_shared_input(const Scaling& old, const Scaling& now, Index count, const Visit& visit) {
  for (Index place = 0; place < count; ++place) {
    const Index before = now.columns.empty() ? place : old.place_of(now.columns[place]);
    if (before >= 0) visit(before, place);
  }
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
  if (settings_.freeze && !old_.layers.empty()) {
    fail("warm_start.freeze is for tables; krein embed gives new nodes their vectors from a network that stays fixed");
  }
}

void WarmStart::check(const Dataset& dataset) const {
  if (old_.nodes.bipartite() != dataset.nodes.bipartite()) {
    fail("warm_start.from: one of {} and the new graph is bipartite, and the other is not", settings_.from.string());
  }
  if (old_.layers.empty()) return;
  const Features& features = dataset.features;
  const Index inputs = old_.data.feature_dim;
  if (features.is_sparse != old_.data.is_sparse) {
    fail("warm_start.from: the network of {} takes {} features", settings_.from.string(),
         old_.data.is_sparse ? "sparse" : "dense");
  }
  if (!features.is_sparse && features.dim != inputs) {
    fail("the nodes have {} features, but the network of {} takes {}", features.dim, settings_.from.string(), inputs);
  }
}

void WarmStart::keep_scaling(Scaling& scaling) const {
  if (old_.layers.empty()) return;
  const auto keep = [&](const Buffer<float>& old, Buffer<float>& fitted) {
    each_shared_input(old_.scaling, scaling, std::ssize(fitted), [&](Index from, Index to) { fitted[to] = old[from]; });
  };
  keep(old_.scaling.shift, scaling.shift);
  keep(old_.scaling.factor, scaling.factor);
}

void WarmStart::fill(const Nodes& nodes, const Scaling& scaling, const Tensors& tensors) const {
  const auto rows_of = [&](std::string_view name) { return std::ranges::find(tensors, name, &Tensor::name)->rows; };
  if (old_.similarity->learns_lambda) std::ranges::copy(old_.similarity->lambda, rows_of("lambda").data);
  if (old_.layers.empty()) {
    fill_table(nodes, rows_of("table"), rows_of("table_memory"));
    return;
  }
  const View<const float> old = old_.layers[0];
  const View<float> first = rows_of("layer0");
  const auto copy = [&](Index from, Index to) { copy_row(old.row(from), &first(to, 0)); };
  each_shared_input(old_.scaling, scaling, first.rows - 1, copy);
  copy(old.rows - 1, first.rows - 1);  // the bias
  for (size_t i = 1; i < old_.layers.size(); ++i) rows_of(fmt::format("layer{}", i)).copy_from(old_.layers[i]);
  note("warm start: the network of {}", settings_.from.string());
}

void WarmStart::fill_table(const Nodes& nodes, View<float> table, View<float> memory) const {
  const Buffer<Node> old_nodes = match(comm_, old_.nodes, nodes);
  const Index known = comm_.sum<Index>(table.rows - std::ranges::count(old_nodes, io::kUnknownNode));
  if (known == 0) fail("warm_start.from: no node of the graph is in {}", settings_.from.string());
  const Index most_rows = comm_.max(table.rows);
  for (Index first = 0; first < most_rows; first += kRowsAtOnce) {
    Buffer<Index> rows;
    Buffer<Node> wanted;
    for (Index row = first; row < std::min(table.rows, first + kRowsAtOnce); ++row) {
      if (old_nodes[row] == io::kUnknownNode) continue;
      rows.push_back(row);
      wanted.push_back(old_nodes[row]);
    }
    const Matrix<float> fetched = fetch_rows(comm_, old_.nodes.partition, old_.outputs, wanted);
    for (Index i = 0; i < fetched.rows; ++i) {
      copy_row(fetched.row(i), &table(rows[i], 0));
      if (settings_.freeze) std::ranges::fill(memory.row(rows[i]), kFrozen);
    }
  }
  note("warm start: {} nodes {} their vectors of {}, and {} are new", format_count(known),
       settings_.freeze ? "keep" : "begin from", settings_.from.string(), format_count(nodes.total() - known));
}

}  // namespace krein
