// From the rows of a feature file, on the ranks that read them, to a row for each node at its owner.
#include <algorithm>
#include <cmath>

#include "core/log.hpp"
#include "graph/blocks.hpp"
#include "io/read/column_names.hpp"
#include "io/read/feature_file.hpp"

namespace krein::io {
namespace {

/// Whether all the cells of a row are missing, which is as if the row were.
bool is_void(const Features& rows, Index row) {
  const std::span<const float> values =
      rows.is_sparse ? std::span(rows.sparse.values).subspan(rows.sparse.offsets[row], rows.sparse.degree(row))
                     : std::span<const float>(rows.dense.row(row));
  return rows.dim > 0 && std::ssize(values) == rows.dim &&
         std::ranges::all_of(values, [](float value) { return std::isnan(value); });
}

/// The rows that have reached their owner.
class OwnedFeatures {
 public:
  OwnedFeatures(Index nodes, Index dim, bool sparse)
      : features_{dim, sparse, Matrix<float>(sparse ? 0 : nodes, dim), {}}, arrival_(nodes, -1) {}

  bool has(Index node) const { return arrival_[node] >= 0; }
  bool is_named(Index node) const { return arrival_[node] != -1; }  ///< by a row, even one of missing cells

  void add(const Input& input, Index node, const FeatureBlock& block, Index row) {
    if (has(node)) {
      if (same(node, block.rows, row)) return;
      const auto [first, second] = std::minmax(places_[arrival_[node]], block.places[row]);
      fail("{}: {} has a second row of features, which differs from the first{}", input.where(second),
           quote(block.ids[row]), first.line > 0 ? " at " + input.where(first) : "");
    }
    arrival_[node] = -2;
    if (is_void(block.rows, row)) return;
    arrival_[node] = std::ssize(places_);
    places_.push_back(block.places[row]);
    if (features_.is_sparse) {
      pool_.append_row_of(block.rows.sparse, row);
    } else {
      std::ranges::copy(block.rows.dense.row(row), features_.dense.row(node).begin());
    }
  }

  Features take(const Comm& comm) {
    for (Index node = 0; node < std::ssize(arrival_); ++node) features_.is_missing.push_back(has(node) ? 0 : 1);
    if (!comm.any(std::ranges::count(features_.is_missing, 1) > 0)) features_.is_missing = {};
    features_.sparse.columns.reserve(pool_.entries());
    features_.sparse.values.reserve(pool_.entries());
    for (Index node = 0; features_.is_sparse && node < std::ssize(arrival_); ++node) {
      has(node) ? features_.sparse.append_row_of(pool_, arrival_[node]) : features_.sparse.end_row();
    }
    return std::move(features_);
  }

 private:
  bool same(Index node, const Features& rows, Index row) const {
    const auto alike = [](float a, float b) { return a == b || (std::isnan(a) && std::isnan(b)); };
    if (!rows.is_sparse) return std::ranges::equal(rows.dense.row(row), features_.dense.row(node), alike);
    const auto values = [](const SparseRows& of, Index i) {
      return std::span(of.values).subspan(of.offsets[i], of.degree(i));
    };
    return std::ranges::equal(rows.sparse.row(row), pool_.row(arrival_[node])) &&
           std::ranges::equal(values(rows.sparse, row), values(pool_, arrival_[node]), alike);
  }

  Features features_;
  SparseRows pool_;  ///< sparse rows, as they arrived
  std::vector<Index> arrival_;
  std::vector<Place> places_;
};

/// Logs the nodes without a row, or fails if they are so many that the ids cannot match. `seen` are some of the file's.
void count_bare_nodes(const Input& input, const DataSettings& data, const Nodes& nodes, const OwnedFeatures& placed,
                      const Strings& seen) {
  const Comm& comm = input.comm();
  // A type of node that has no row at all, such as the users beside items that have, is not expected to.
  Strings bare;
  Index expected = 0;
  const Index first = nodes.owned().begin;
  const auto count_named = [&](Range rows) {
    Index count = 0;
    for (Index row = rows.begin; row < rows.end; ++row) count += placed.is_named(row) ? 1 : 0;
    return comm.sum(count);
  };
  const bool any_named = count_named(nodes.owned() - first) > 0;
  for (int type = 0; type < nodes.types.count(); ++type) {
    const Range rows = (nodes.owned() & nodes.of_type(type)) - first;
    if (count_named(rows) == 0 && any_named) continue;
    expected += nodes.of_type(type).size();
    for (Index row = rows.begin; row < rows.end; ++row) {
      if (!placed.is_named(row)) bare.push_back(nodes.ids[row]);
    }
  }
  const Index missing = comm.sum(bare.size());
  const double share = static_cast<double>(missing) / static_cast<double>(expected);
  // One node is few in a graph of any size.
  if (share > data.missing_features && (missing > 1 || data.missing_features == 0)) {
    const std::string without = examples(comm, bare);
    fail(
        "{} of {} nodes have no row in {}, so the ids may not match: the edges have {}, and the features have {}. "
        "Check data.feature_ids, or set data.missing_features={} if they have none",
        format_count(missing), format_count(expected), input.name(), without, examples(comm, seen),
        std::ceil(share * 100) / 100);
  }
  if (missing > 0) note("  {} nodes have no row: {}", format_count(missing), examples(comm, bare));
}

/// For features that have names but are no table, whose reader would have matched them.
void order_by_name(const Input& input, const std::vector<std::string>& names, Features& features) {
  if (names.empty() || features.names.empty() || features.names == names) return;
  if (!std::ranges::is_permutation(features.names, names)) {
    fail("{} has {}, but the model has {}", input.name(), columns_in_words(features.names, features.dim),
         columns_in_words(names, std::ssize(names)));
  }
  std::vector<Index> places;
  for (const std::string& name : features.names) places.push_back(*find_named(names, name));
  features = rearranged(features, features.dim, false, [&](Index column) { return places[column]; });
}

}  // namespace

Features FeatureFile::place(const Nodes& nodes) {
  const Comm& comm = input.comm();
  note("Features: {}", description);
  OwnedFeatures placed(nodes.owned().size(), dim, is_sparse);
  Strings unknown;  // in a bipartite graph, where a bare id that has no edge has no side
  Strings seen;
  Route route(comm);
  blocks.resize(comm.max(std::ssize(blocks)));
  for (FeatureBlock& held : blocks) {
    FeatureBlock block = std::exchange(held, {});
    reshape(block.rows, dim, is_sparse);
    Buffer<Node> found = locate(comm, nodes, block.ids, side);
    comm.agree([&] {
      for (Index i = 0; i < block.ids.size(); ++i) {
        if (seen.size() < 3) seen.push_back(block.ids[i]);
        if (found[i] == kUnknownNode) unknown.push_back(block.ids[i]);
        if (found[i] == kOnBothSides)
          fail("{}: {} is both a source and a target; set data.feature_side=source or data.feature_side=target",
               input.where(block.places[i]), quote(block.ids[i]));
      }
    });
    if (!comm.is_alone()) {
      route.plan(std::ssize(found),
                 [&](Index i) { return found[i] == kUnknownNode ? comm.rank() : nodes.partition.owner(found[i]); });
      block = block.sent_along(route);
      route.send([sent = found](Index i) { return sent[i]; }, found);
    }
    comm.agree([&] {
      for (Index i = 0; i < block.ids.size(); ++i) {
        if (found[i] != kUnknownNode) placed.add(input, found[i] - nodes.owned().begin, block, i);
      }
    });
  }
  if (const Index count = comm.sum(unknown.size()); count > 0) {
    note("  {} rows dropped whose ids are on neither side: {}", format_count(count), examples(comm, unknown));
  }

  count_bare_nodes(input, data, nodes, placed, seen);
  Features features = placed.take(comm);
  features.names = names;
  features.blocks = type_blocks;
  if (!type_blocks.empty()) comm.agree([&] { find_blocks_of_rows(nodes.types, nodes.owned().begin, features); });
  return features;
}

Features FeatureFile::place_as_trained(const Nodes& nodes, bool sparse) {
  if (dim != expected_dim && !open_ended)
    fail("{} has {} features in a row, but the model was trained on {}", input.name(), dim, expected_dim);
  Features features = place(nodes);
  if (!selected) order_by_name(input, expected_names, features);
  const Index cut = input.comm().sum(reshape(features, expected_dim, sparse));
  if (cut > 0)
    note("  {} values dropped whose indices are beyond the model's {} features", format_count(cut), expected_dim);
  return features;
}

}  // namespace krein::io
