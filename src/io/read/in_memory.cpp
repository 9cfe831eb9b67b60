#include "io/read/in_memory.hpp"

#include <cmath>

#include "core/log.hpp"
#include "core/parallel.hpp"
#include "io/read/annotations.hpp"
#include "io/read/formats.hpp"

namespace krein::io {
namespace {

constexpr Index kBlockEdges = Index{1} << 16U;

Index count_of(const IdSpan& ids) {
  return std::visit([](const auto& list) { return std::ssize(list); }, ids);
}

std::string text_of(const IdSpan& ids, Index i) {
  return std::visit([&](const auto& list) { return fmt::format("{}", list[i]); }, ids);
}

std::string_view checked(std::string_view id) {
  if (!is_valid_id(id)) fail("the id {} is empty or holds a zero byte", quote(id));
  return id;
}

void add_id(IdBatch& batch, std::string_view id, GraphSide side) { batch.add(checked(id), side); }

void add_id(IdBatch& batch, std::integral auto id, GraphSide side) {
  constexpr std::uint64_t kPlainBelow = 1'000'000'000'000'000'000;
  static_assert(IdBatch::kMaxDigits == 18);
  const auto value = static_cast<std::uint64_t>(id);
  value < kPlainBelow ? batch.add(value, side) : batch.add(std::to_string(id), side);
}

Strings to_strings(const Comm& comm, const IdSpan& ids) {
  Strings strings;
  comm.agree([&] {
    for (Index i = 0; i < count_of(ids); ++i) strings.push_back(checked(text_of(ids, i)));
  });
  return strings;
}

void require_count(Index count, std::string_view what, Index expected, std::string_view others) {
  if (count != expected) fail("there are {} {} for {} {}", count, what, expected, others);
}

void add_typed_ends(const GraphArrays& arrays, Range edges, EdgeBatch& batch) {
  const auto add = [&](const IdSpan& types, const IdSpan& ids, Index i) {
    const std::string type = text_of(types, i);
    if (checked(type).find(':') != std::string::npos) fail("the type {} holds a colon, which ends a type", quote(type));
    batch.ends.add(typed_id(type, checked(text_of(ids, i))), GraphSide::kSource);
  };
  for (Index i = edges.begin; i < edges.end; ++i) {
    add(arrays.source_types, arrays.sources, i);
    add(arrays.target_types, arrays.targets, i);
  }
}

void fill_batch(const GraphArrays& arrays, const EdgeFile& file, Range edges, EdgeBatch& batch) {
  if (file.has_types_in_ids) add_typed_ends(arrays, edges, batch);
  std::visit(
      [&](const auto& sources, const auto& targets) {
        for (Index i = edges.begin; i < edges.end && !file.has_types_in_ids; ++i) {
          add_id(batch.ends, sources[i], GraphSide::kSource);
          add_id(batch.ends, targets[i], file.target_side());
        }
      },
      arrays.sources, arrays.targets);
  std::visit(
      [&](const auto& relations) {
        for (Index i = edges.begin; i < edges.end && file.has_relations; ++i)
          add_id(batch.relations, relations[i], GraphSide::kSource);
      },
      arrays.relations);
  const auto refuse = [&](Index i, std::string_view what, double value, std::string_view expected) {
    fail("the edge from {} to {} has {} {}, expected a finite number{}", quote(text_of(arrays.sources, i)),
         quote(text_of(arrays.targets, i)), what, value, expected);
  };
  for (Index i = edges.begin; i < edges.end && !arrays.weights.empty() && !file.ignores_weights(); ++i) {
    const float weight = arrays.weights[i];
    if (!std::isfinite(weight) || (weight < 0 && !file.signed_weights))
      refuse(i, "weight", weight, file.signed_weights ? "" : " that is not negative");
    batch.weights.push_back(weight);
  }
  for (Index i = edges.begin; i < edges.end && file.timed; ++i) {
    if (!std::isfinite(arrays.times[i])) refuse(i, "time", arrays.times[i], "");
    batch.times.push_back(arrays.times[i]);
  }
}

void add_edges(const GraphArrays& arrays, EdgeFile& file) {
  const Comm& comm = file.input.comm();
  const Range all{0, count_of(arrays.sources)};
  const bool weighted = comm.any(!arrays.weights.empty()) || file.data.weighted.is(true);
  file.timed = comm.any(!arrays.times.empty()) && file.data.time != "none";
  file.has_relations =
      file.needs_relations() || (file.relation_names != nullptr && comm.any(count_of(arrays.relations) > 0));
  file.has_types_in_ids =
      comm.any(count_of(arrays.source_types) + count_of(arrays.target_types) > 0) && !file.data.type_columns.is("none");
  file.description = "in memory";
  comm.agree([&] {
    if (file.has_relations) require_count(count_of(arrays.relations), "relations", all.size(), "edges");
    if (file.has_types_in_ids) {
      require_count(count_of(arrays.source_types), "types", all.size(), "sources");
      require_count(count_of(arrays.target_types), "types", all.size(), "targets");
    }
    require_count(count_of(arrays.targets), "targets", all.size(), "sources");
    if (weighted) require_count(std::ssize(arrays.weights), "weights", all.size(), "edges");
    if (file.timed) require_count(std::ssize(arrays.times), "times", all.size(), "edges");
  });
  std::vector<EdgeBatch> batches(comm.max<Index>(thread_count()));
  for (Index first = 0; comm.any(first < all.end); first += kBlockEdges * std::ssize(batches)) {
    comm.agree([&] {
      parallel_for(std::ssize(batches), [&](Index piece, int /*thread*/) {
        const Index begin = first + (piece * kBlockEdges);
        fill_batch(arrays, file, all & Range{begin, begin + kBlockEdges}, batches[piece]);
      });
    });
    for (EdgeBatch& batch : batches) file.collect(batch);
  }
  const auto add_lone = [&](const IdSpan& ids, GraphSide side) {
    std::visit(
        [&](const auto& list) {
          for (const auto id : list) add_id(batches[0].nodes, id, side);
        },
        ids);
  };
  comm.agree([&] {
    add_lone(arrays.nodes, GraphSide::kSource);
    add_lone(arrays.target_nodes, file.target_side());
  });
  file.collect(batches[0]);
}

void add_features(GraphArrays& arrays, FeatureFile& file) {
  const Comm& comm = file.input.comm();

  Features& rows = arrays.features;
  file.description = "in memory";
  file.dim = comm.max(rows.dim);
  file.is_sparse = comm.any(rows.is_sparse);
  file.names = std::move(rows.names);
  if (file.dim > kMaxFeatures) fail("the features are wider than the limit of {}", kMaxFeatures);
  Strings ids = to_strings(comm, arrays.feature_ids);
  comm.agree([&] {
    check_features(rows, true);
    require_count(rows.rows(), "rows", ids.size(), "ids of the features");
    if (!file.names.empty()) require_count(std::ssize(file.names), "names", file.dim, "features");
    if (rows.rows() > 0) require_count(rows.dim, "features in a row here", file.dim, "on another rank");
    file.add_rows(std::move(rows), 0, std::move(ids));
  });
}

}  // namespace

Input open(const Comm& comm, const FileOrArrays& given) {
  return given.arrays != nullptr ? Input::in_memory(comm, given.string()) : Input(comm, given.path);
}

void read_edges(const FileOrArrays& given, EdgeFile& file) {
  given.arrays != nullptr ? add_edges(*given.arrays, file) : read_edges(file);
}

void read_features(const FileOrArrays& given, FeatureFile& file) {
  given.arrays != nullptr ? add_features(*given.arrays, file) : read_features(file);
}

void check_features(Features& features, bool may_be_missing) {
  require_finite("the features", features.dense, 0, may_be_missing);
  if (!features.is_sparse) return;
  SparseRows& rows = features.sparse;
  if (rows.values.empty()) rows.values.assign(rows.columns.size(), 1.0F);
  if (rows.offsets.empty() || rows.offsets.front() != 0 || !std::ranges::is_sorted(rows.offsets) ||
      rows.entries() != std::ssize(rows.values) || rows.entries() != std::ssize(rows.columns)) {
    fail("the offsets of sparse features must rise from 0 to the number of their values and of their columns");
  }
  for (Index row = 0; row < rows.rows(); ++row) {
    for (Index entry = rows.offsets[row]; entry < rows.offsets[row + 1]; ++entry) {
      const Node column = rows.columns[entry];
      const float value = rows.values[entry];
      if (column >= features.dim || (entry > rows.offsets[row] && column <= rows.columns[entry - 1]))
        fail("row {} of the features has column {}, expected ascending ones below {}", row, column, features.dim);
      if (may_be_missing ? std::isinf(value) : !std::isfinite(value))
        fail("row {} of the features has {}, expected a finite number", row, value);
    }
  }
  rows.keep_entries([&](Index entry) { return rows.values[entry] != 0; });
}

void add_types(const GraphArrays& arrays, EdgeFile& file) {
  const Comm& comm = file.input.comm();
  if (file.has_types_in_ids) fail("the edges have the types of their ends, so a list of types does not apply");
  comm.agree([&] { require_count(count_of(arrays.types), "types", count_of(arrays.typed_ids), "ids"); });
  file.typed_ids = to_strings(comm, arrays.typed_ids);
  file.types = to_strings(comm, arrays.types);
}

Labels labels_of(const Comm& comm, const GraphArrays& arrays, const DataSettings& data, const Nodes& nodes) {
  comm.agree([&] { require_count(count_of(arrays.labels), "labels", count_of(arrays.label_ids), "ids"); });
  const Strings ids = to_strings(comm, arrays.label_ids);
  const Buffer<Node> found = locate(comm, nodes, ids, side_named(data.label_side));
  UnknownRows unknown(comm, "the labels");
  unknown.count(ids, found, {});
  LabelList list(comm);
  list.add(found, to_strings(comm, arrays.labels));
  if (const std::string dropped = unknown.dropped(nodes, ""); !dropped.empty()) note("Labels: in memory{}", dropped);
  return list.build(nodes);
}

ArrayParts parts_in(const Comm& comm, const GraphArrays& arrays, const DataSettings& data) {
  if (!data.edges.empty() && comm.any(count_of(arrays.sources) > 0))
    fail("the graph is in memory, so data.edges does not apply");
  const bool for_all = comm.any(arrays.features.dim > 0 || count_of(arrays.feature_ids) > 0);
  if (for_all && !arrays.features_of_types.empty()) fail("the features are given both for all nodes and by type");
  const ArrayParts parts{for_all || !arrays.feature_type.empty() || !arrays.features_of_types.empty(),
                         comm.any(count_of(arrays.label_ids) + count_of(arrays.labels) > 0),
                         comm.any(count_of(arrays.typed_ids) + count_of(arrays.types) > 0)};
  if (parts.features && !data.features.empty()) fail("the features are in memory, so data.features does not apply");
  if (parts.labels && !data.labels.empty()) fail("the labels are in memory, so data.labels does not apply");
  if (parts.types && !data.types.empty()) fail("the types are in memory, so data.types does not apply");
  return parts;
}

}  // namespace krein::io
