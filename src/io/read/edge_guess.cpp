// The roles of the columns that no setting names: by their names, by what they hold, and last by their order.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "io/read/edge_columns.hpp"

namespace krein::io {
namespace {

/// Dates, or all years, or all seconds or milliseconds since 1970 of these decades: no weights are so alike.
bool holds_times(const TextTable& table, Index column) {
  const auto all_within = [&](Index least, Index most) {
    return table.all_in(column, [&](const std::string& cell) {
      return Range{least, most}.contains(to_whole_number(cell).value_or(0));
    });
  };
  const size_t rows = table.column(column).size();
  return rows > 0 && (table.all_in(column, to_days) || (rows > 2 && all_within(1900, 2100)) ||
                      all_within(600'000'000, 2'200'000'000) || all_within(600'000'000'000, 2'200'000'000'000));
}

/// Whether a column is plainly no weight, nor meant as one.
bool holds_words(const TextTable& table, Index column) {
  const Cells cells = table.column(column);
  return std::ranges::none_of(cells,
                              [](const std::string& cell) { return is_numeric(cell) || to_truth(cell).has_value(); });
}

ColumnList take_all(RoleDraft& draft, ColumnKind kind) {
  ColumnList taken;
  std::ranges::copy_if(draft.open, std::back_inserter(taken),
                       [&](Index column) { return is_usual(draft.table.name_of(column), kind); });
  for (const Index column : taken) draft.take(column);
  return taken;
}

[[noreturn]] void ask_for_ends(const RoleDraft& draft, const ColumnList& open) {
  const TextTable& table = draft.table;
  std::vector<Reading> readings;
  const auto offer = [&](size_t source, size_t target, std::optional<size_t> weight) {
    Reading reading{fmt::format("data.columns={},{}", open[source] + 1, open[target] + 1),
                    fmt::format("{} to {}", table.describe(open[source]), table.describe(open[target]))};
    if (weight) reading.settings += fmt::format(",{}", open[*weight] + 1);
    if (weight) reading.meaning += ", weighted by " + table.describe(open[*weight]);
    if (open.size() > 3 && holds_times(table, open[3])) reading.settings += fmt::format(" data.time={}", open[3] + 1);
    readings.push_back(reading);
    if (source > 0 || target > 1 || draft.data.bipartite.is_set()) return;
    readings.push_back(
        {reading.settings + " data.bipartite=true", "the same between two sides, such as users and items"});
  };
  const bool may_weigh = open.size() > 2 && !holds_words(table, open[2]) && !holds_times(table, open[2]);
  if (may_weigh) offer(0, 1, 2);
  offer(0, 1, {});
  if (open.size() > 2 && holds_words(table, open[1])) offer(0, 2, {});
  for (const auto& [relation, tail] : {std::pair{1, 2}, {2, 1}}) {
    if (open.size() < 3 || draft.relation || !holds_words(table, open[relation])) continue;
    readings.push_back(
        {fmt::format("data.columns={},{} data.relation={}", open[0] + 1, open[tail] + 1, open[relation] + 1),
         fmt::format("triples, whose relation is {}", table.describe(open[relation]))});
  }
  if (open.size() > 2 && (counts_up(table.column(open[0]), 0) || counts_up(table.column(open[0]), 1))) offer(1, 2, {});
  if (table.names.empty()) readings.push_back({"data.format=adjacency", "each row is a node and its neighbours"});
  const auto holds_numbers = [&](Index column) { return table.all_in(column, is_numeric); };
  if (open.size() > (table.names.empty() ? 4 : 2) && std::all_of(open.begin() + 1, open.end(), holds_numbers)) {
    readings.push_back({"data.format=matrix data.bipartite=true", "a matrix, whose rows link to its columns"});
  }
  table.ask(fmt::format("which are the ends of an edge is not clear among its {}", table.describe_columns()), readings);
}

/// Relations are words that are never an end, and the ends are of one kind.
bool is_triple(const RoleDraft& draft, const ColumnList& open) {
  const TextTable& table = draft.table;
  if (holds_times(table, open[2])) return false;
  std::array<std::set<std::string>, 3> values;
  for (size_t i = 0; i < 3; ++i) std::ranges::copy(table.column(open[i]), std::inserter(values[i], values[i].end()));
  const auto meet = [&](size_t a, size_t b) {
    return std::ranges::any_of(values[a], [&](const std::string& value) { return values[b].contains(value); });
  };
  const bool may_relate = holds_words(table, open[1]) && !meet(1, 0) && !meet(1, 2);
  const bool are_few = 2 * values[1].size() <= values[2].size();
  if (holds_words(table, open[2]) && !values[2].empty()) {
    if (may_relate && (meet(0, 2) || are_few)) return true;
    if (!draft.data.weighted.is(false)) ask_for_ends(draft, open);
  } else if (may_relate && (are_few || meet(0, 2)) && values[1].size() <= values[2].size() &&
             table.all_in(open[0], is_digits) && table.all_in(open[2], is_digits)) {
    const auto is_padded = [](const std::string& value) { return value.size() > 1 && value[0] == '0'; };
    if (std::ranges::any_of(values[2], is_padded)) return true;
    ask_for_ends(draft, open);
  }
  return false;
}

/// The first two of the columns that have no other meaning, unless a relation stands between the ends.
void take_unnamed_ends(RoleDraft& draft) {
  const TextTable& table = draft.table;
  const ColumnList open = draft.open;
  const bool has_header = !table.names.empty();
  const bool is_settled =
      has_header ? draft.data.weighted.is(false) : !draft.konect.empty() || draft.data.bipartite.is_set();
  if (is_settled ? !has_header && open.size() > 4 : open.size() > 3) ask_for_ends(draft, open);
  if (open.size() == 3 && is_exact(table.name_of(open[0]), ColumnKind::kId)) ask_for_ends(draft, open);
  const bool has_middle = !draft.relation && open.size() == 3 && is_triple(draft, open);
  if (has_middle) draft.relation = draft.take(open[1]);
  draft.take_ends({open[0], open[has_middle ? 2 : 1]});
  if (open.size() == 4 && draft.konect.empty() && !has_header && !holds_times(table, open[2]) &&
      !holds_times(table, open[3]))
    draft.take(open[3]);
}

/// A column named so, or the only one that may be.
void choose_weight(RoleDraft& draft, ColumnList candidates, const ColumnList& distances) {
  const TextTable& table = draft.table;
  const auto exact = std::ranges::find_if(
      candidates, [&](Index column) { return is_exact(table.name_of(column), ColumnKind::kWeight); });
  if (exact != candidates.end()) candidates = {*exact};
  const bool is_named = !candidates.empty();
  if (!is_named) {
    std::ranges::copy_if(draft.open, std::back_inserter(candidates), [&](Index column) {
      const auto has_digit = [](const std::string& cell) { return std::ranges::any_of(cell, is_digit); };
      return !holds_words(table, column) || (draft.open.size() == 1 && table.all_in(column, has_digit));
    });
  }
  if (candidates.size() == 1 && (is_named || (distances.empty() && draft.open.size() == 1)))
    draft.weight = candidates[0];
  if (draft.weight || (candidates.empty() && distances.empty())) return;
  std::vector<Reading> readings{{"data.weighted=false", "all edges are equally strong"}};
  if (!is_named) candidates.insert(candidates.end(), distances.begin(), distances.end());
  candidates.resize(std::min<size_t>(candidates.size(), 8));
  for (const Index column : candidates) {
    readings.push_back({fmt::format("data.weight={}", column + 1),
                        fmt::format("the greater {}, the stronger the link", table.describe(column))});
  }
  table.ask(is_named || distances.empty()
                ? fmt::format("which is the weight, if any, is not clear among its {}", table.describe_columns())
                : fmt::format("{} is a distance, but a weight is greatest for the strongest link",
                              table.describe(distances[0])),
            readings);
}

}  // namespace

void guess_roles(RoleDraft& draft) {
  const TextTable& table = draft.table;
  const DataSettings& data = draft.data;
  const std::optional<EndColumns> named = find_ends(table.names);
  if (named) draft.take_ends(*named);
  const ColumnList all = draft.open;
  std::erase_if(draft.open, [&](Index column) {
    const std::string name = table.name_of(column);
    return table.is_index(column) || (named && (is_exact(name, ColumnKind::kId) || ends_with_id(name)));
  });

  ColumnList times = take_all(draft, ColumnKind::kTime);
  ColumnList weights = take_all(draft, ColumnKind::kWeight);
  ColumnList distances = take_all(draft, ColumnKind::kDistance);
  const ColumnList kinds = take_all(draft, ColumnKind::kType);
  if (!named && draft.open.size() < 2) {
    // Too few are left, so the first two are the ends whatever their names.
    if (all.size() < 2) ask_for_ends(draft, {0, 1});
    draft.take_ends({all[0], all[1]});
    for (ColumnList* columns : {&times, &weights, &distances})
      std::erase_if(*columns, [&](Index column) { return column <= all[1]; });
  } else if (!named) {
    take_unnamed_ends(draft);
  }

  for (const Index column : kinds) {
    if (column != draft.source && column != draft.target && !draft.passed_over) draft.passed_over = column;
  }
  // Words in the one column between named ends are relations.
  if (const Index middle = (draft.source + draft.target) / 2;
      !draft.relation && named && all.size() == 1 && all[0] == middle && draft.is_between_ends(middle) &&
      !table.column(middle).empty() && holds_words(table, middle) && !holds_times(table, middle))
    draft.relation = draft.take(middle);

  // Times that have no name, unless they are all that could be the weights that were asked for.
  if (!data.weighted.is(true) || !weights.empty() || draft.open.size() > 1) {
    for (ColumnList* columns : {&distances, &draft.open}) {
      std::erase_if(*columns,
                    [&](Index column) { return holds_times(table, column) && (times.push_back(column), true); });
    }
  }
  if (!draft.konect.empty() && draft.open.size() == 2) times = {draft.take(draft.open[1])};
  std::erase_if(times, [&](Index column) {
    return !table.all_in(column, to_time) || table.column(column).size() < table.sample.size();
  });
  if (data.time.empty() && !data.ancestors && !times.empty()) draft.time = times.front();
  if (!draft.weight && !data.weighted.is(false)) choose_weight(draft, weights, distances);
}

}  // namespace krein::io
