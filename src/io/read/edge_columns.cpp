#include "io/read/edge_columns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <array>
#include <numeric>
#include <set>

namespace krein::io {
namespace {

using ColumnList = std::vector<Index>;

const Reading kNoRelation{"data.relation=none", "edges without relations"};

/// `sym`, `asym` or `bip` of KONECT's first line, or nothing.
std::string konect_kind(const Input& input) {
  std::string_view head = input.head();
  Fields words;
  words.split(trimmed(take_line(head)), kBlanks);
  const bool fits =
      words.size() == 3 && words[0] == "%" && (words[1] == "sym" || words[1] == "asym" || words[1] == "bip");
  return fits ? std::string(words[1]) : "";
}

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

/// What a setting that may be `auto` or `none` names.
std::string named_by(const Auto<std::string>& setting) {
  return setting.is_set() && *setting != "none" ? *setting : "";
}

class RoleChooser {
 public:
  RoleChooser(const Input& input, const TextTable& table, const DataSettings& data, bool needs_relation)
      : table_(table),
        data_(data),
        needs_relation_(needs_relation),
        konect_(konect_kind(input)),
        open_(table.dialect.width) {
    std::iota(open_.begin(), open_.end(), 0);
  }

  ColumnRoles choose() {
    chosen_.says_directed = konect_ == "asym";
    chosen_.says_bipartite = konect_ == "bip";
    chosen_.has_attributes = table_.dialect.grouping == Grouping::kBrackets && !table_.sample.empty() &&
                             table_.sample[0].back().starts_with('{');
    if (chosen_.has_attributes) return chosen_;
    if (!data_.time.empty() && data_.time != "none") chosen_.time = take(table_.select_one("data.time", data_.time));
    if (!data_.weight.empty()) chosen_.weight = take(table_.select_one("data.weight", data_.weight));
    for (const Index column : ColumnList(open_)) {
      if (table_.name_of(column) == "Type" || table_.name_of(column) == "type") {
        if (!table_.sample.empty() && table_.all_in(column, to_direction)) chosen_.direction = take(column);
      }
    }
    take_relation_and_types();
    data_.columns.empty() ? choose_freely() : take_listed();
    if (data_.weighted.is(false)) chosen_.weight.reset();
    choose_sides();
    settle_relation_and_types();
    return chosen_;
  }

 private:
  Index take(Index column) {
    std::erase(open_, column);
    return column;
  }

  void take_ends(EndColumns ends) {
    chosen_.source = take(ends.source);
    chosen_.target = take(ends.target);
  }

  ColumnList take_all(ColumnKind kind) {
    ColumnList taken;
    std::ranges::copy_if(open_, std::back_inserter(taken),
                         [&](Index column) { return is_usual(table_.name_of(column), kind); });
    for (const Index column : taken) take(column);
    return taken;
  }

  /// Those that the settings name, and those that have usual names.
  void take_relation_and_types() {
    const bool is_free = data_.columns.empty();
    if (const std::string name = named_by(data_.relation); !name.empty()) {
      chosen_.relation = table_.select_one("data.relation", name);
    } else if (is_free || needs_relation_) {
      chosen_.relation = find_relation(table_.names);
      if (!chosen_.relation && needs_relation_ && table_.names.empty() && open_.size() == 3) chosen_.relation = 1;
      if (open_.size() < 3 || std::ranges::count(open_, chosen_.relation) == 0) chosen_.relation.reset();
    }
    if (chosen_.relation) take(*chosen_.relation);
    if (const std::string list = named_by(data_.type_columns); !list.empty()) {
      const ColumnList columns = table_.select("data.type_columns", list);
      if (columns.size() != 2) fail("data.type_columns is {}, expected two columns", quote(list));
      chosen_.types = {columns[0], columns[1]};
    } else if (is_free && open_.size() > 3) {
      chosen_.types = find_end_types(table_.names);
    }
    if (chosen_.types) chosen_.types = {take(chosen_.types->source), take(chosen_.types->target)};
    if (open_.size() < 2)
      table_.ask(fmt::format("its {} leave none for an end of an edge", table_.describe_columns()), {kNoRelation});
  }

  bool is_between_ends(Index column) const { return (chosen_.source < column) == (column < chosen_.target); }

  /// Relations and types that only their names suggest give way to weights, times and sides.
  void settle_relation_and_types() {
    const bool is_typed = needs_relation_ || !named_by(data_.relation).empty() || !data_.types.empty();
    const bool has_sides = data_.bipartite.is_set() ? *data_.bipartite : chosen_.says_bipartite;
    const bool is_plain = has_sides || data_.ancestors || data_.count_repeats;
    const bool has_numbers = chosen_.weight || chosen_.time;
    if (data_.type_columns.is("none") || (!data_.type_columns.is_set() && !is_typed && (is_plain || has_numbers)))
      chosen_.types.reset();
    if (data_.relation.is("none")) chosen_.relation = chosen_.passed_over = std::nullopt;
    if (chosen_.relation && !is_typed && (is_plain || has_numbers)) {
      if (!is_plain && is_between_ends(*chosen_.relation)) {
        table_.ask("triples can have neither weights nor times",
                   {{"data.weighted=false data.time=none", "triples without them"}, kNoRelation});
      }
      chosen_.passed_over = std::exchange(chosen_.relation, std::nullopt);
    }
    if (chosen_.relation == chosen_.source || chosen_.relation == chosen_.target)
      fail("{} cannot be both an end of the edges and their relation", table_.describe(*chosen_.relation));
  }

  void take_listed() {
    const ColumnList columns = table_.select("data.columns", data_.columns);
    if (columns.size() < 2 || columns.size() > (chosen_.weight ? 2 : 3)) {
      fail("data.columns is {}, expected a source, a target and, without data.weight, perhaps a weight",
           quote(data_.columns));
    }
    take_ends({columns[0], columns[1]});
    if (columns.size() == 3) chosen_.weight = columns[2];
  }

  void choose_freely() {
    const std::optional<EndColumns> named = find_ends(table_.names);
    if (named) take_ends(*named);
    const ColumnList all = open_;
    std::erase_if(open_, [&](Index column) {
      const std::string name = table_.name_of(column);
      return table_.is_index(column) || (named && (is_exact(name, ColumnKind::kId) || ends_with_id(name)));
    });
    ColumnList times = take_all(ColumnKind::kTime);
    ColumnList weights = take_all(ColumnKind::kWeight);
    ColumnList distances = take_all(ColumnKind::kDistance);
    const ColumnList kinds = take_all(ColumnKind::kType);
    if (!named && open_.size() < 2) {
      if (all.size() < 2) ask_for_ends({0, 1});
      take_ends({all[0], all[1]});
      for (ColumnList* columns : {&times, &weights, &distances})
        std::erase_if(*columns, [&](Index column) { return column <= all[1]; });
    } else if (!named) {
      take_unnamed_ends();
    }
    for (const Index column : kinds) {
      if (column != chosen_.source && column != chosen_.target && !chosen_.passed_over) chosen_.passed_over = column;
    }
    if (const Index middle = (chosen_.source + chosen_.target) / 2;
        !chosen_.relation && named && all.size() == 1 && all[0] == middle && is_between_ends(middle) &&
        !table_.column(middle).empty() && holds_words(table_, middle) && !holds_times(table_, middle))
      chosen_.relation = take(middle);
    if (!data_.weighted.is(true) || !weights.empty() || open_.size() > 1) {
      for (ColumnList* columns : {&distances, &open_}) {
        std::erase_if(*columns,
                      [&](Index column) { return holds_times(table_, column) && (times.push_back(column), true); });
      }
    }
    if (!konect_.empty() && open_.size() == 2) times = {take(open_[1])};
    std::erase_if(times, [&](Index column) {
      return !table_.all_in(column, to_time) || table_.column(column).size() < table_.sample.size();
    });
    if (data_.time.empty() && !data_.ancestors && !times.empty()) chosen_.time = times.front();
    if (!chosen_.weight && !data_.weighted.is(false)) choose_weight(weights, distances);
  }

  /// The first two of the columns that have no other meaning, unless a relation stands between the ends.
  void take_unnamed_ends() {
    const ColumnList open = open_;
    const bool has_header = !table_.names.empty();
    const bool is_settled = has_header ? data_.weighted.is(false) : !konect_.empty() || data_.bipartite.is_set();
    if (open.size() > (is_settled && !has_header ? 4 : 3) && !(is_settled && has_header)) ask_for_ends(open);
    if (open.size() == 3 && is_exact(table_.name_of(open[0]), ColumnKind::kId)) ask_for_ends(open);
    const bool has_middle = !chosen_.relation && open.size() == 3 && is_triple(open);
    if (has_middle) chosen_.relation = take(open[1]);
    take_ends({open[0], open[has_middle ? 2 : 1]});
    if (open.size() == 4 && konect_.empty() && !has_header && !holds_times(table_, open[2]) &&
        !holds_times(table_, open[3]))
      take(open[3]);
  }

  /// Relations are words that are never an end, and the ends are of one kind.
  bool is_triple(const ColumnList& open) const {
    if (holds_times(table_, open[2])) return false;
    std::array<std::set<std::string>, 3> values;
    for (size_t i = 0; i < 3; ++i) std::ranges::copy(table_.column(open[i]), std::inserter(values[i], values[i].end()));
    const auto meet = [&](size_t a, size_t b) {
      return std::ranges::any_of(values[a], [&](const std::string& value) { return values[b].contains(value); });
    };
    const bool may_relate = holds_words(table_, open[1]) && !meet(1, 0) && !meet(1, 2);
    const bool are_few = 2 * values[1].size() <= values[2].size();
    if (holds_words(table_, open[2]) && !values[2].empty()) {
      if (may_relate && (meet(0, 2) || are_few)) return true;
      if (!data_.weighted.is(false)) ask_for_ends(open);
    } else if (may_relate && (are_few || meet(0, 2)) && values[1].size() <= values[2].size() &&
               table_.all_in(open[0], is_digits) && table_.all_in(open[2], is_digits)) {
      const auto is_padded = [](const std::string& value) { return value.size() > 1 && value[0] == '0'; };
      if (std::ranges::any_of(values[2], is_padded)) return true;
      ask_for_ends(open);
    }
    return false;
  }

  [[noreturn]] void ask_for_ends(const ColumnList& open) const {
    std::vector<Reading> readings;
    const auto offer = [&](size_t source, size_t target, std::optional<size_t> weight) {
      Reading reading{fmt::format("data.columns={},{}", open[source] + 1, open[target] + 1),
                      fmt::format("{} to {}", table_.describe(open[source]), table_.describe(open[target]))};
      if (weight) reading.settings += fmt::format(",{}", open[*weight] + 1);
      if (weight) reading.meaning += ", weighted by " + table_.describe(open[*weight]);
      if (open.size() > 3 && holds_times(table_, open[3]))
        reading.settings += fmt::format(" data.time={}", open[3] + 1);
      readings.push_back(reading);
      if (source > 0 || target > 1 || data_.bipartite.is_set()) return;
      readings.push_back(
          {reading.settings + " data.bipartite=true", "the same between two sides, such as users and items"});
    };
    const bool may_weigh = open.size() > 2 && !holds_words(table_, open[2]) && !holds_times(table_, open[2]);
    if (may_weigh) offer(0, 1, 2);
    offer(0, 1, {});
    if (open.size() > 2 && holds_words(table_, open[1])) offer(0, 2, {});
    for (const auto& [relation, tail] : {std::pair{1, 2}, {2, 1}}) {
      if (open.size() < 3 || chosen_.relation || !holds_words(table_, open[relation])) continue;
      readings.push_back(
          {fmt::format("data.columns={},{} data.relation={}", open[0] + 1, open[tail] + 1, open[relation] + 1),
           fmt::format("triples, whose relation is {}", table_.describe(open[relation]))});
    }
    if (open.size() > 2 && (counts_up(table_.column(open[0]), 0) || counts_up(table_.column(open[0]), 1)))
      offer(1, 2, {});
    if (table_.names.empty()) readings.push_back({"data.format=adjacency", "each row is a node and its neighbours"});
    const auto holds_numbers = [&](Index column) { return table_.all_in(column, is_numeric); };
    if (open.size() > (table_.names.empty() ? 4 : 2) && std::all_of(open.begin() + 1, open.end(), holds_numbers)) {
      readings.push_back({"data.format=matrix data.bipartite=true", "a matrix, whose rows link to its columns"});
    }
    table_.ask(fmt::format("which are the ends of an edge is not clear among its {}", table_.describe_columns()),
               readings);
  }

  /// A column named so, or the only one that may be.
  void choose_weight(ColumnList candidates, const ColumnList& distances) {
    const auto exact = std::ranges::find_if(
        candidates, [&](Index column) { return is_exact(table_.name_of(column), ColumnKind::kWeight); });
    if (exact != candidates.end()) candidates = {*exact};
    const bool is_named = !candidates.empty();
    if (!is_named) {
      std::ranges::copy_if(open_, std::back_inserter(candidates), [&](Index column) {
        const auto has_digit = [](const std::string& cell) { return std::ranges::any_of(cell, is_digit); };
        return !holds_words(table_, column) || (open_.size() == 1 && table_.all_in(column, has_digit));
      });
    }
    if (candidates.size() == 1 && (is_named || (distances.empty() && open_.size() == 1)))
      chosen_.weight = candidates[0];
    if (chosen_.weight || (candidates.empty() && distances.empty())) return;
    std::vector<Reading> readings{{"data.weighted=false", "all edges are equally strong"}};
    if (!is_named) candidates.insert(candidates.end(), distances.begin(), distances.end());
    candidates.resize(std::min<size_t>(candidates.size(), 8));
    for (const Index column : candidates) {
      readings.push_back({fmt::format("data.weight={}", column + 1),
                          fmt::format("the greater {}, the stronger the link", table_.describe(column))});
    }
    table_.ask(is_named || distances.empty()
                   ? fmt::format("which is the weight, if any, is not clear among its {}", table_.describe_columns())
                   : fmt::format("{} is a distance, but a weight is greatest for the strongest link",
                                 table_.describe(distances[0])),
               readings);
  }

  void choose_sides() {
    if (table_.names.empty() || data_.bipartite.is_set() || data_.directed.is(true)) return;
    if (!data_.types.empty() || chosen_.types) return;
    const Sidedness sides = sides_of(table_.name_of(chosen_.source), table_.name_of(chosen_.target));
    chosen_.says_bipartite = chosen_.says_bipartite || sides == Sidedness::kTwo;
    if (sides != Sidedness::kDoubtful || !table_.all_in(chosen_.source, is_digits) ||
        !table_.all_in(chosen_.target, is_digits))
      return;
    table_.ask(fmt::format("{} and {} may number different things", table_.describe(chosen_.source),
                           table_.describe(chosen_.target)),
               {{"data.bipartite=true", "they are two sides, and 1 in each is another node"},
                {"data.bipartite=false", "1 in both is one node"}});
  }

  const TextTable& table_;
  const DataSettings& data_;
  bool needs_relation_;
  std::string konect_;
  ColumnList open_;  ///< those that have no meaning yet
  ColumnRoles chosen_;
};

}  // namespace

std::optional<bool> to_direction(std::string_view cell) {
  if (cell == "Directed" || cell == "directed" || cell == "DIRECTED") return true;
  if (cell == "Undirected" || cell == "undirected" || cell == "UNDIRECTED") return false;
  return std::nullopt;
}

TextTable edge_table(const Input& input, const DataSettings& data) {
  const std::string named = fmt::format("{},{},{},{},{}", fmt::join(listed(data.columns), ","), data.weight,
                                        data.time == "none" ? "" : data.time, named_by(data.relation),
                                        fmt::join(listed(named_by(data.type_columns)), ","));
  TextTable table(input, data, {data.header, data.delimiter, named, true});
  table.dialect.ragged_advice =
      "; for a list of each node's neighbours, set data.format=adjacency; if the columns are cut wrongly, set "
      "data.delimiter";
  table.dialect.width = std::max<Index>(table.dialect.width, 2);
  return table;
}

ColumnRoles choose_edge_columns(const Input& input, const TextTable& table, const DataSettings& data,
                                bool needs_relation) {
  const ColumnRoles chosen = RoleChooser(input, table, data, needs_relation).choose();
  if (needs_relation && !chosen.relation && !chosen.has_attributes)
    fail("{} has {}, expected a head, a relation and a tail", input.name(), table.describe_columns());
  return chosen;
}

DataSettings fitted_to(const TextTable& table, DataSettings data) {
  const auto fits = [&](const std::string& list) {
    return std::ranges::all_of(listed(list), [&](const std::string& name) {
      return find_named(table.names, name) ||
             to_whole_number(name.substr(name.rfind('-') + 1)).value_or(kMaxNodes) <= table.dialect.width;
    });
  };
  if (table.dialect.grouping == Grouping::kBrackets) return data;
  for (std::string* list : {&data.columns, &data.weight, &data.time}) {
    if (*list != "none" && !fits(*list)) list->clear();
  }
  for (Auto<std::string>* list : {&data.relation, &data.type_columns}) {
    if (!named_by(*list).empty() && (table.dialect.width < 3 || !fits(**list))) *list = Auto<std::string>();
  }
  return data;
}

}  // namespace krein::io
