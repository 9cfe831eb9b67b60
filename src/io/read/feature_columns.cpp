#include "io/read/feature_columns.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace krein::io {
namespace {

size_t count_distinct(const Cells& cells) { return std::set(cells.begin(), cells.end()).size(); }

bool mostly_differs(const TextTable& table, Index column) {
  return 2 * count_distinct(table.column(column)) > table.sample.size();
}

/// The first column that is not a data frame's index.
Index first_named(const TextTable& table) {
  Index column = 0;
  while (table.is_index(column) && column + 1 < table.dialect.width) ++column;
  return column;
}

/// A column that is named as labels, or that `data.labels` takes them from.
bool holds_labels(const TextTable& table, const FeatureFile& file, Index column) {
  const DataSettings& data = file.data;
  const std::string name = lower_case(table.name_of(column));
  if (file.input.extension() == ".content" && column + 1 == table.dialect.width) return true;
  const std::vector<std::string> listed_columns = list_items(data.label_columns);
  if (data.labels.empty() || listed_columns.empty()) {
    return name == "label" || name == "labels" || name == "class" ||
           (!data.labels.empty() && table.find(ColumnKind::kLabel) == column);
  }
  const bool is_same_file =
      absolute(data.labels).lexically_normal() == absolute(file.input.parts().front()).lexically_normal();
  return is_same_file ? table.select("data.label_columns", data.label_columns).back() == column
                      : !name.empty() && name == lower_case(listed_columns.back());
}

/// In the order of the model's features. A column that the model lacks is an error, unless settings left it out.
std::vector<Index> match_names(const TextTable& table, const FeatureFile& file, const std::vector<Index>& offered) {
  std::map<std::string_view, Index> exact;
  for (Index column = 0; column < std::ssize(table.names); ++column) exact.emplace(table.names[column], column);
  std::vector<Index> columns;
  for (const std::string& name : file.expected_names) {
    const std::optional<Index> column = exact.contains(name) ? exact[name] : find_named(table.names, name);
    if (!column)
      fail("the model was trained on the feature {}, but {} has {}", quote(name), file.input.name(),
           table.describe_columns());
    columns.push_back(*column);
  }
  const std::set matched(columns.begin(), columns.end());
  for (const Index column : offered) {
    if (!matched.contains(column))
      fail("{} has the column {}, which is none of the model's features", file.input.name(), table.describe(column));
  }
  return columns;
}

}  // namespace

void settle_numbered_header(TextTable& table, const DataSettings& data) {
  if (!table.names.empty() || data.feature_header.is_set() || table.sample.size() < 2) return;
  const size_t width = table.sample[0].size();
  if (width < 2 || !counts_up(table.sample[0], 0)) return;
  const bool may_be_ids = table.all_in(0, is_digits) && count_distinct(table.column(0)) == table.sample.size();
  if (table.dialect.delimiter == kBlanks && table.all_in(0, is_digits)) return;
  if (may_be_ids || width < 4)
    table.ask("the row 0, 1, ... may be a header or the features of a node", header_readings("data.feature_header"));
  table.take_header();
}

std::optional<Index> find_id_column(const TextTable& table) {
  const Index first = first_named(table);
  const std::optional<Index> usual = table.find(ColumnKind::kId);
  if (usual && is_exact(table.names[*usual], ColumnKind::kId)) return usual;
  const bool starts_with_words = !table.all_in(0, is_numeric);
  const std::string name = table.name_of(first);
  if ((ends_with_id(name) || is_entity(name)) && mostly_differs(table, first) && (first == 0 || !starts_with_words))
    return first;
  if (usual) return usual;
  if (starts_with_words) return 0;
  if (!table.all_in(first, is_numeric) && mostly_differs(table, first) && table.column(first).size() > 2) return first;
  for (Index column = first; column < std::ssize(table.names); ++column) {
    if (ends_with_id(table.names[column]) && count_distinct(table.column(column)) == table.sample.size()) return column;
  }
  if (table.is_index(0)) return 0;
  return table.dialect.width > 1 && table.all_in(0, is_digits) && mostly_differs(table, 0) ? std::optional<Index>(0)
                                                                                           : std::nullopt;
}

std::optional<Index> choose_id_column(const TextTable& table, const DataSettings& data) {
  if (data.feature_ids.is("none")) return std::nullopt;
  if (data.feature_ids.is_set()) return table.select_one("data.feature_ids", *data.feature_ids);
  const std::optional<Index> ids = find_id_column(table);
  const Index first = first_named(table);
  Cells cells = table.column(first);
  if (ids == 0 && first > 0 && counts_up(table.column(0), 0) && cells.size() > 2 && table.all_in(first, is_digits) &&
      count_distinct(cells) == cells.size()) {
    table.ask("a data frame's index stands before a column that could be ids too",
              {{fmt::format("data.feature_ids={}", first + 1), table.describe(first) + " has the ids"},
               {"data.feature_ids=1", "the index has them"}});
  }
  for (std::string& cell : cells) cell = std::to_string(to_respelled_whole(cell).value_or(-1));
  if (!ids && cells.size() > 3 && table.dialect.width > 1 && (counts_up(cells, 0) || counts_up(cells, 1))) {
    table.ask("the first column counts up as ids do, but in floats",
              {{"data.feature_ids=1 data.numeric_ids=true", "it has the ids"},
               {"data.feature_ids=none", "it is a feature, and row i is node i"}});
  }
  return ids;
}

std::vector<Index> choose_features(const TextTable& table, FeatureFile& file, std::optional<Index> ids) {
  const DataSettings& data = file.data;
  file.selected = true;
  std::vector<Index> all;
  std::vector<Index> columns;
  for (Index column = 0; column < table.dialect.width; ++column) {
    if (column == ids || table.is_index(column)) continue;
    all.push_back(column);
    if (!holds_labels(table, file, column)) {
      columns.push_back(column);
    } else if (data.feature_columns.empty()) {
      file.description += fmt::format(", labels in {} left out", table.describe(column));
    }
  }
  const bool has_names = !table.names.empty() &&
                         !std::ranges::all_of(columns, [&](Index column) { return is_digits(table.name_of(column)); });
  if (has_names && !file.expected_names.empty()) {
    columns = match_names(table, file, data.feature_columns.empty() ? columns : std::vector<Index>());
  } else if (!data.feature_columns.empty()) {
    columns = table.select("data.feature_columns", data.feature_columns);
    for (const Index column : columns) {
      if (!data.labels.empty() && file.expected_dim == 0 && holds_labels(table, file, column))
        fail("data.feature_columns names {}, but a label is never a feature", table.describe(column));
    }
  } else if (std::ssize(all) == file.expected_dim) {
    columns = all;  // for a model without names, whatever they are
  }
  for (const Index column : has_names ? columns : std::vector<Index>()) file.names.push_back(table.name_of(column));
  if (count_distinct(file.names) < file.names.size() || std::ranges::count(file.names, "") > 0) file.names.clear();
  return columns;
}

}  // namespace krein::io
