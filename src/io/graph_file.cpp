#include "io/graph_file.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "graph/blocks.hpp"
#include "graph/fingerprint.hpp"
#include "io/read/feature_file.hpp"

namespace krein::io {

GraphFile::GraphFile(const Comm& comm, const Path& path) : comm_(comm) {
  comm.agree([&] {
    file_ = std::make_unique<Hdf5Reader>(path);
    if (!file_->has("format") || file_->read_text("format") != kGraphFormat) {
      fail("{} is an HDF5 file, but not a graph that `krein convert` wrote", path.string());
    }
    const Index version = read_number(*file_, "version");
    if (version < 1 || version > kGraphVersion)
      fail("{} has format version {}, and this Krein reads up to {}", path.string(), version, kGraphVersion);
    require_plausible(*file_, "ids");
    nodes_ = file_->rows("ids");
    if (nodes_ > kMaxNodes) refuse("its count of nodes is out of range");
    types_ = read_node_types(*file_, nodes_);
    relations_ = read_relations(*file_, types_);
    directed_ = read_number(*file_, "edges/directed") != 0;
    observations_ = read_number(*file_, "edges/signed") != 0;
    if (has_relations() ? directed_ || has_times() || file_->has("edges/values") : types_.are_named())
      refuse("it has relations beside directions, weights or times, or types without relations");
    if (directed_ && is_bipartite()) refuse("it is both directed and bipartite");
  });
}

void GraphFile::refuse(std::string_view fault) const { fail("{} is damaged: {}", file_->path().string(), fault); }

SparseRows GraphFile::read_sparse(const std::string& group, Range rows, Index columns, bool are_triples) const {
  require_plausible(*file_, group + "/columns");
  SparseRows out;
  out.offsets = file_->read_list<Index>(group + "/offsets", {rows.begin, rows.end + 1});
  const Range entries{out.offsets.front(), out.offsets.back()};
  const Index stored = file_->rows(group + "/columns");
  if (!std::ranges::is_sorted(out.offsets) || entries.begin < 0 || entries.end > stored ||
      (rows.begin == 0 && entries.begin != 0) || (rows.end == nodes_ && entries.end != stored)) {
    refuse(fmt::format("/{}/offsets do not rise from 0 to the number of columns", group));
  }
  for (Index& offset : out.offsets) offset -= entries.begin;
  out.columns = file_->read_list<Node>(group + "/columns", entries);
  if (file_->has(group + "/values")) out.values = file_->read_list<float>(group + "/values", entries);
  require_finite(fmt::format("/{}/values of {}", group, file_->path().string()), as_column(out.values), entries.begin,
                 group == "sparse_features");
  const auto is_relation = [&](float value) {
    return value >= 0 && value < static_cast<float>(relations_.count()) && value == std::floor(value);
  };
  if (are_triples && (out.values.size() != out.columns.size() || !std::ranges::all_of(out.values, is_relation)))
    refuse(fmt::format("/{}/values are not all relations", group));
  const auto key = [&](Index entry) { return std::pair(are_triples ? out.values[entry] : 0, out.columns[entry]); };
  for (Index i = 0; i < out.rows(); ++i) {
    for (Index entry = out.offsets[i]; entry < out.offsets[i + 1]; ++entry) {
      if (out.columns[entry] < columns && (entry == out.offsets[i] || key(entry - 1) < key(entry))) continue;
      refuse(
          fmt::format("the columns of row {} of /{} do not rise, or are not below {}", rows.begin + i, group, columns));
    }
  }
  return out;
}

/// Triples where there are relations, and otherwise edges.
SparseRows GraphFile::read_links(const std::string& group, Range rows) const {
  return read_sparse(group, rows, nodes_, has_relations());
}

void GraphFile::check_ids(const Nodes& nodes) const {
  const Range owned = nodes.owned();
  const Strings previous = file_->read_strings("ids", {std::max<Index>(owned.begin - 1, 0), owned.begin});
  for (Index row = 0; row < owned.size(); ++row) {
    const bool first = owned.begin + row == types_.first(types_.of(owned.begin + row));
    if (!id_before(first ? "" : (row > 0 ? nodes.ids[row - 1] : previous[0]), nodes.ids[row]))
      refuse(fmt::format("the id {} is empty, repeated or out of order", quote(nodes.ids[row])));
  }
}

SparseRows GraphFile::read_ages(const std::string& name, Range rows, const SparseRows& edges) const {
  if (!file_->has(name)) return {};
  const Index first = file_->read_list<Index>("edges/offsets", {rows.begin, rows.begin + 1})[0];
  SparseRows ages{edges.offsets, edges.columns, file_->read_list<float>(name, {first, first + edges.entries()})};
  if (!std::ranges::all_of(ages.values, [](float age) { return age >= 0 && std::isfinite(age); }))
    refuse(fmt::format("/{} has an age that is negative or not finite", name));
  return ages;
}

/// Each rank finds its first row by bisection in the file: half the work is taken to be by edges, and half by nodes.
Partition GraphFile::balanced() const {
  Range rows{0, nodes_};
  comm_.agree([&] {
    const auto entries = static_cast<double>(file_->rows("edges/columns") + 1);
    while (!comm_.is_root() && rows.size() > 0) {
      const Index middle = rows.begin + (rows.size() / 2);
      const auto before = static_cast<double>(file_->read_list<Index>("edges/offsets", {middle, middle + 1})[0]);
      const double share = ((before / entries) + (static_cast<double>(middle) / static_cast<double>(nodes_))) / 2;
      rows = share * comm_.size() < comm_.rank() ? Range{middle + 1, rows.end} : Range{rows.begin, middle};
    }
  });
  std::vector<Index> starts = comm_.all_gather(rows.begin);
  starts.push_back(nodes_);
  return {std::move(starts), comm_.rank()};
}

/// With their ages and triples. Not collective.
Dataset GraphFile::read_edges(Nodes nodes) const {
  const Range owned = nodes.owned();
  Dataset dataset{.nodes = std::move(nodes),
                  .directed = directed_,
                  .weighted = file_->has("edges/values"),
                  .relations = relations_,
                  .timed = has_times()};
  dataset.edges = read_sparse("edges", owned, nodes_);
  dataset.ages = read_ages("edges/ages", owned, dataset.edges);
  if (has_relations()) dataset.triples = read_links("triples", owned);
  return dataset;
}

Dataset GraphFile::read_graph() const {
  const Partition partition = balanced();
  const Range owned = partition.owned();
  Dataset dataset;
  comm_.agree([&] {
    dataset = read_edges({partition, file_->read_strings("ids", owned), types_});
    const SparseRows& edges = dataset.edges;
    dataset.first_ages = read_ages(file_->has("edges/first_ages") ? "edges/first_ages" : "edges/ages", owned, edges);
    check_ids(dataset.nodes);
    if (has_relations()) {
      const SparseRows pairs = flatten(dataset.triples, owned.begin);
      if (pairs.offsets != edges.offsets || pairs.columns != edges.columns)
        refuse("/edges are not the pairs that /triples join");
    }
    for (Index row = 0; row < owned.size(); ++row) {
      const Index node = owned.begin + row;
      const std::span<const Node> neighbours = edges.row(row);
      const Range allowed = dataset.nodes.opposite(node);
      if (std::ranges::binary_search(neighbours, node) ||
          (!neighbours.empty() && !(allowed.contains(neighbours.front()) && allowed.contains(neighbours.back())))) {
        refuse(fmt::format("{} is linked to itself or to its own side", quote(dataset.nodes.ids[row])));
      }
    }
    if (!observations_ && std::ranges::any_of(edges.values, [](float value) { return value <= 0; })) {
      refuse("a weight is not positive, though /edges/signed is 0");
    }
  });
  if (comm_.sum(dataset.edges.entries()) == 0) fail("{} has no edges", file_->path().string());
  if (!directed_ && !is_symmetric(comm_, dataset.nodes.partition, dataset.edges)) {
    refuse("it is undirected, but an edge is not in both its rows");
  }
  if (has_relations()) {
    if (!is_symmetric(comm_, dataset.nodes.partition, dataset.triples, true)) refuse("a triple lacks its inverse");
    dataset.relations.tail_types = find_tail_types(comm_, types_, relations_, dataset.triples);
  }
  return dataset;
}

Strings GraphFile::read_sided_ids(Range rows) const {
  Strings ids;
  comm_.agree([&] { ids = file_->read_strings("ids", rows); });
  if (!is_bipartite()) return ids;
  Strings sided;
  for (Index i = 0; i < ids.size(); ++i) {
    sided.push_back(fmt::format("{}:{}", types_.of(rows.begin + i) == 0 ? "source" : "target", ids[i]));
  }
  return sided;
}

Features GraphFile::read_features(Range rows) const {
  Features features;
  comm_.agree([&] {
    features.is_sparse = file_->has("sparse_features");
    if (features.is_sparse) {
      features.dim = read_number(*file_, "sparse_features/dim");
      if (features.dim < 1 || features.dim > kMaxFeatures) refuse("/sparse_features/dim is out of range");
      features.sparse = read_sparse("sparse_features", rows, features.dim);
      features.sparse.values.resize(features.sparse.entries(), 1.0F);
    } else if (file_->has("features")) {
      require_plausible(*file_, "features");
      features.dense = file_->read_rows<float>("features", rows);
      features.dim = features.dense.cols;
      require_finite(file_->path().native(), features.dense, rows.begin, true);
    }
    if (file_->has("missing_features")) features.is_missing = file_->read_list<std::uint8_t>("missing_features", rows);
    if (file_->has("feature_names")) {
      if (file_->rows("feature_names") != features.dim) refuse("/feature_names has not one name for each feature");
      features.names = file_->read_names("feature_names");
    }
    features.blocks = read_blocks(*file_, "feature_blocks");
    if (features.blocks.empty()) return;
    if (features.blocks.back().columns.end != features.dim) refuse("/feature_blocks are not as wide as the features");
    find_blocks_of_rows(types_, rows.begin, features);
  });
  return features;
}

Labels GraphFile::read_labels(Range rows) const {
  Labels labels;
  comm_.agree([&] {
    if (!has_labels()) fail("{} holds no labels", file_->path().string());
    require_plausible(*file_, "labels/classes");
    labels.classes = file_->read_names("labels/classes");
    labels.of_node = read_sparse("labels", rows, std::ssize(labels.classes));
  });
  return labels;
}

std::pair<Dataset, HeldOut> GraphFile::read_split(const Nodes& nodes) const {
  Dataset dataset;
  HeldOut held;
  comm_.agree([&] {
    if (nodes.total() != nodes_) refuse(fmt::format("it has {} nodes, and the model {}", nodes_, nodes.total()));
    dataset = read_edges(nodes);
    held = {read_links("valid_edges", nodes.owned()), read_links("test_edges", nodes.owned())};
    if (dataset.timed) held.rejoined_ages = read_sparse("rejoined_ages", nodes.owned(), nodes_);
    for (const std::uint8_t role : file_->read_list<std::uint8_t>("roles", nodes.owned())) {
      dataset.roles.push_back(Role{role});
      if (dataset.roles.back() > Role::kTest) refuse("a role is not 0, 1 or 2");
    }
  });
  return {std::move(dataset), std::move(held)};
}

}  // namespace krein::io
