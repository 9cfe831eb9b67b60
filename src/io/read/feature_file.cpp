#include "io/read/feature_file.hpp"

#include <algorithm>
#include <cmath>

#include "core/log.hpp"
#include "io/read/column_names.hpp"

namespace krein::io {
namespace {

/// Below this share of values that are not zero, a sparse product is the faster one.
constexpr double kSparseShare = 0.1;

Index count_missing(std::span<const float> values) {
  Index count = 0;
  for (const float value : values) count += std::isnan(value) ? 1 : 0;
  return count;
}

}  // namespace

FeatureBlock FeatureBlock::sent_along(Route& route) const {
  FeatureBlock arrived{route.send_strings([&](Index i) { return ids[i]; }), {}, {rows.dim, rows.is_sparse}};
  route.send([&](Index i) { return places[i]; }, arrived.places);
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
  const auto parse_rows = [&](const TextBlock& block) {
    FeatureBlock rows;
    parse(block, rows);
    return rows;
  };
  const auto take = [&](FeatureBlock& rows, Index position) {
    while (rows.ids.size() < rows.size()) rows.ids.push_back(std::to_string(*first_row + position++));
    if (rows.size() > 0) blocks.push_back(std::move(rows));
  };
  input.read_counted(parse_rows, take, first_row ? ReadOrder::kOfFile : ReadOrder::kAny);
}

void FeatureFile::deal(const std::function<void(const std::function<void(FeatureBlock&)>&)>& produce) {
  const Comm& comm = input.comm();
  Route route(comm);
  int turn = 0;
  const auto pass_on = [&](FeatureBlock& block) {
    reshape(block.rows, comm.max(block.rows.dim), is_sparse);
    route.plan(block.ids.size(), [&](Index /*row*/) { return turn; });
    FeatureBlock arrived = block.sent_along(route);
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

void FeatureFile::add_nodes(Dictionary& dictionary, GraphSide of_ids) {
  blocks.resize(input.comm().max(std::ssize(blocks)));
  for (const FeatureBlock& block : blocks) dictionary.add(block.ids, of_ids);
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

}  // namespace krein::io
