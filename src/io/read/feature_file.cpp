#include "io/read/feature_file.hpp"

#include <algorithm>
#include <cmath>

#include "comm/route.hpp"
#include "core/log.hpp"
#include "graph/blocks.hpp"
#include "io/lookup.hpp"
#include "io/read/table.hpp"

namespace krein::io {
namespace {

/// Below this share of values that are not zero, a sparse product is the faster one.
constexpr double kSparseShare = 0.1;

/// All ranks' blocks must have one width and one storage.
FeatureBlock send_block(Route& route, const FeatureBlock& block) {
  const Features& rows = block.rows;
  FeatureBlock arrived{route.send_strings([&](Index i) { return block.ids[i]; }), {}, {rows.dim, rows.is_sparse}};
  route.send([&](Index i) { return block.places[i]; }, arrived.places);
  const Buffer<Index> order = route.items_by_place();
  if (rows.is_sparse) {
    SparseRows grouped;
    for (const Index i : order) grouped.append_row_of(rows.sparse, i);
    route.send_rows(grouped, arrived.rows.sparse);
  } else {
    Matrix<float> grouped;
    grouped.resize(route.sent(), rows.dim);
    for (Index i = 0; i < grouped.rows; ++i) std::ranges::copy(rows.dense.row(order[i]), grouped.row(i).begin());
    arrived.rows.dense.resize(route.arrived(), rows.dim);
    route.send_rows<float>(grouped, arrived.rows.dense);
  }
  return arrived;
}

Index count_missing(std::span<const float> values) {
  Index count = 0;
  for (const float value : values) count += std::isnan(value) ? 1 : 0;
  return count;
}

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

}  // namespace

void compact(Features& features) {
  const auto cells = static_cast<double>(features.rows() * features.dim);
  if (static_cast<double>(count_nonzeros(features)) < kSparseShare * cells) reshape(features, features.dim, true);
}

void require_finite(std::string_view file, View<const float> rows, Index first, bool may_be_missing) {
  const std::span<const float> values = rows.flat();
  const auto bad = std::ranges::find_if(
      values, [&](float value) { return may_be_missing ? std::isinf(value) : !std::isfinite(value); });
  if (bad == values.end()) return;
  fail("{}: row {}, column {} (from 0) is {}, expected a finite number", file,
       first + ((bad - values.begin()) / rows.cols), (bad - values.begin()) % rows.cols, *bad);
}

void FeatureFile::read_text(const std::function<void(const TextBlock&, FeatureBlock&)>& parse) {
  std::vector<FeatureBlock> pieces(input.pieces());
  Index rows_before = 0;
  const auto gather = [&] {
    Index mine = 0;
    for (const FeatureBlock& piece : pieces) mine += std::ssize(piece.places);
    const std::vector<Index> offsets = input.comm().offsets(mine);
    Index position = std::exchange(rows_before, rows_before + offsets.back()) + offsets[input.comm().rank()];
    for (FeatureBlock& piece : pieces) {
      while (piece.ids.size() < std::ssize(piece.places)) piece.ids.push_back(std::to_string(*first_row + position++));
      if (!piece.places.empty()) blocks.push_back(std::exchange(piece, {}));
    }
  };
  input.read_text([&](const TextBlock& block, int piece) { parse(block, pieces[piece]); }, gather,
                  first_row ? ReadOrder::kOfFile : ReadOrder::kAny);
}

void FeatureFile::deal(const std::function<void(const std::function<void(FeatureBlock&)>&)>& produce) {
  const Comm& comm = input.comm();
  Route route(comm);
  int turn = 0;
  const auto pass_on = [&](FeatureBlock& block) {
    reshape(block.rows, comm.max(block.rows.dim), is_sparse);
    route.plan(block.ids.size(), [&](Index /*row*/) { return turn; });
    FeatureBlock arrived = send_block(route, block);
    if (turn == comm.rank()) blocks.push_back(std::move(arrived));
    turn = (turn + 1) % comm.size();
    block = {};
  };
  std::exception_ptr failure;
  if (comm.is_root()) {
    try {
      produce([&](FeatureBlock& block) {
        comm.any(true);
        pass_on(block);
      });
    } catch (const Error&) {
      failure = std::current_exception();
    }
  }
  for (FeatureBlock none; comm.any(false);) pass_on(none);
  comm.agree([&] {
    if (failure) std::rethrow_exception(failure);
  });
}

void FeatureFile::add_rows(Features rows, Index position, Strings ids) {
  require_finite(input.name(), rows.dense, position, true);
  for (Index row = 0; row < rows.rows(); ++row) {
    if (first_row) ids.push_back(std::to_string(*first_row + position + row));
    if (ids[row].empty()) fail("{}: the id of row {} (from 0) is empty", input.name(), position + row);
  }
  if (!rows.is_sparse) compact(rows);
  blocks.push_back({std::move(ids), Buffer<Place>(rows.rows()), std::move(rows)});
}

void FeatureFile::add_entries(std::vector<CooBlock> entries, Index rows, Index columns, bool is_symmetric) {
  if (columns > kMaxFeatures) fail("{} has {} columns, more than the limit of {}", input.name(), columns, kMaxFeatures);
  const Partition even = Partition::even(input.comm(), rows);
  SparseRows mine = Assembly(input.comm(), std::move(entries), rows, columns, {.mirror = is_symmetric}).build(even);
  mine.values.resize(mine.entries(), 1.0F);
  add_rows({columns, true, {}, std::move(mine)}, even.owned().begin);
}

Index FeatureFile::count_rows() const {
  Index rows = 0;
  for (const FeatureBlock& block : blocks) rows += block.ids.size();
  return input.comm().sum(rows);
}

void FeatureFile::finish() {
  const Comm& comm = input.comm();
  for (const FeatureBlock& block : blocks) dim = std::max(dim, block.rows.dim);
  dim = comm.max(dim);
  if (!selected && !data.feature_columns.empty()) {
    if (!type_blocks.empty())
      fail("{} has features for each type, so data.feature_columns does not apply", input.name());
    std::vector<Index> kept = select_columns("data.feature_columns", data.feature_columns, input.name(), names,
                                             open_ended ? kMaxFeatures : dim);
    std::ranges::sort(kept);
    dim = std::ssize(kept);
    open_ended = false;
    for (size_t i = 0; i < kept.size() && !names.empty(); ++i) names[i] = names[kept[i]];
    if (!names.empty()) names.resize(dim);
    for (FeatureBlock& block : blocks) {
      block.rows = rearranged(block.rows, dim, block.rows.is_sparse, [&](Index column) {
        const auto found = std::ranges::lower_bound(kept, column);
        return found != kept.end() && *found == column ? found - kept.begin() : -1;
      });
    }
  }
  Index nonzeros = 0;
  Index gaps = 0;
  for (const FeatureBlock& block : blocks) {
    nonzeros += count_nonzeros(block.rows);
    gaps += count_missing(block.rows.dense.flat()) + count_missing(block.rows.sparse.values);
  }
  gaps = comm.sum(gaps);
  const Index rows = count_rows();
  if (rows == 0 || (dim == 0 && !open_ended)) fail("{} has no features", input.name());
  const double share = static_cast<double>(comm.sum(nonzeros)) / double(rows) / double(std::max<Index>(dim, 1));
  is_sparse = is_sparse || (share < kSparseShare && type_blocks.empty());
  for (FeatureBlock& block : blocks) reshape(block.rows, dim, is_sparse);
  if (first_row) description += fmt::format("; no ids, so the first row is node {}", *first_row);
  description = fmt::format("{} ({}): {} rows of {}, {:.3g}% not zero", input.name(), description, format_count(rows),
                            format_count(dim), 100 * share);
  if (gaps > 0) description += fmt::format(", {} cells missing", format_count(gaps));
}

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
      block = send_block(route, block);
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

}  // namespace krein::io
