#include "io/read/edge_columns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

namespace krein::io {
namespace {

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

/// What a setting that may be `auto` or `none` names.
std::string named_by(const Auto<std::string>& setting) {
  return setting.is_set() && *setting != "none" ? *setting : "";
}

/// Those that the settings name, and those that have usual names.
void take_relation_and_types(RoleDraft& draft, bool needs_relation) {
  const TextTable& table = draft.table;
  const DataSettings& data = draft.data;
  const bool is_free = data.columns.empty();
  if (const std::string name = named_by(data.relation); !name.empty()) {
    draft.relation = table.select_one("data.relation", name);
  } else if (is_free || needs_relation) {
    draft.relation = find_relation(table.names);
    if (!draft.relation && needs_relation && table.names.empty() && draft.open.size() == 3) draft.relation = 1;
    if (draft.open.size() < 3 || std::ranges::count(draft.open, draft.relation) == 0) draft.relation.reset();
  }
  if (draft.relation) draft.take(*draft.relation);
  if (const std::string list = named_by(data.type_columns); !list.empty()) {
    const ColumnList columns = table.select("data.type_columns", list);
    if (columns.size() != 2) fail("data.type_columns is {}, expected two columns", quote(list));
    draft.types = {columns[0], columns[1]};
  } else if (is_free && draft.open.size() > 3) {
    draft.types = find_end_types(table.names);
  }
  if (draft.types) draft.types = {draft.take(draft.types->source), draft.take(draft.types->target)};
  if (draft.open.size() < 2)
    table.ask(fmt::format("its {} leave none for an end of an edge", table.describe_columns()), {kNoRelation});
}

/// Relations and types that only their names suggest give way to weights, times and sides.
void settle_relation_and_types(RoleDraft& draft, bool needs_relation) {
  const DataSettings& data = draft.data;
  const bool is_typed = needs_relation || !named_by(data.relation).empty() || !data.types.empty();
  const bool has_sides = data.bipartite.is_set() ? *data.bipartite : draft.says_bipartite;
  const bool is_plain = has_sides || data.ancestors || data.count_repeats;
  const bool has_numbers = draft.weight || draft.time;
  if (data.type_columns.is("none") || (!data.type_columns.is_set() && !is_typed && (is_plain || has_numbers)))
    draft.types.reset();
  if (data.relation.is("none")) draft.relation = draft.passed_over = std::nullopt;
  if (draft.relation && !is_typed && (is_plain || has_numbers)) {
    if (!is_plain && draft.is_between_ends(*draft.relation)) {
      draft.table.ask("triples can have neither weights nor times",
                      {{"data.weighted=false data.time=none", "triples without them"}, kNoRelation});
    }
    draft.passed_over = std::exchange(draft.relation, std::nullopt);
  }
  if (draft.relation == draft.source || draft.relation == draft.target)
    fail("{} cannot be both an end of the edges and their relation", draft.table.describe(*draft.relation));
}

void take_listed(RoleDraft& draft) {
  const ColumnList columns = draft.table.select("data.columns", draft.data.columns);
  if (columns.size() < 2 || columns.size() > (draft.weight ? 2 : 3)) {
    fail("data.columns is {}, expected a source, a target and, without data.weight, perhaps a weight",
         quote(draft.data.columns));
  }
  draft.take_ends({columns[0], columns[1]});
  if (columns.size() == 3) draft.weight = columns[2];
}

void choose_sides(RoleDraft& draft) {
  const TextTable& table = draft.table;
  const DataSettings& data = draft.data;
  if (table.names.empty() || data.bipartite.is_set() || data.directed.is(true)) return;
  if (!data.types.empty() || draft.types) return;
  const Sidedness sides = sides_of(table.name_of(draft.source), table.name_of(draft.target));
  draft.says_bipartite = draft.says_bipartite || sides == Sidedness::kTwo;
  if (sides != Sidedness::kDoubtful || !table.all_in(draft.source, is_digits) || !table.all_in(draft.target, is_digits))
    return;
  table.ask(
      fmt::format("{} and {} may number different things", table.describe(draft.source), table.describe(draft.target)),
      {{"data.bipartite=true", "they are two sides, and 1 in each is another node"},
       {"data.bipartite=false", "1 in both is one node"}});
}

}  // namespace

std::optional<bool> to_direction(std::string_view cell) {
  if (cell == "Directed" || cell == "directed" || cell == "DIRECTED") return true;
  if (cell == "Undirected" || cell == "undirected" || cell == "UNDIRECTED") return false;
  return std::nullopt;
}

TextTable edge_table(const Input& input, const DataSettings& data) {
  const std::string named = fmt::format("{},{},{},{},{}", fmt::join(list_items(data.columns), ","), data.weight,
                                        data.time == "none" ? "" : data.time, named_by(data.relation),
                                        fmt::join(list_items(named_by(data.type_columns)), ","));
  TextTable table(input, data, {data.header, data.delimiter, named, true});
  table.dialect.ragged_advice =
      "; for a list of each node's neighbours, set data.format=adjacency; if the columns are cut wrongly, set "
      "data.delimiter";
  table.dialect.width = std::max<Index>(table.dialect.width, 2);
  return table;
}

ColumnRoles choose_edge_columns(const Input& input, const TextTable& table, const DataSettings& data,
                                bool needs_relation) {
  RoleDraft draft{{}, table, data, konect_kind(input), ColumnList(table.dialect.width)};
  std::iota(draft.open.begin(), draft.open.end(), 0);
  ColumnRoles& roles = draft;
  roles.says_directed = draft.konect == "asym";
  roles.says_bipartite = draft.konect == "bip";
  roles.has_attributes =
      table.dialect.grouping == Grouping::kBrackets && !table.sample.empty() && table.sample[0].back().starts_with('{');
  if (roles.has_attributes) return roles;

  if (!data.time.empty() && data.time != "none") roles.time = draft.take(table.select_one("data.time", data.time));
  if (!data.weight.empty()) roles.weight = draft.take(table.select_one("data.weight", data.weight));
  for (const Index column : ColumnList(draft.open)) {
    const bool is_type = table.name_of(column) == "Type" || table.name_of(column) == "type";
    if (is_type && !table.sample.empty() && table.all_in(column, to_direction)) roles.direction = draft.take(column);
  }
  take_relation_and_types(draft, needs_relation);
  data.columns.empty() ? guess_roles(draft) : take_listed(draft);
  if (data.weighted.is(false)) roles.weight.reset();
  choose_sides(draft);
  settle_relation_and_types(draft, needs_relation);
  if (needs_relation && !roles.relation)
    fail("{} has {}, expected a head, a relation and a tail", input.name(), table.describe_columns());
  return roles;
}

DataSettings fitted_to(const TextTable& table, DataSettings data) {
  const auto fits = [&](const std::string& list) {
    return std::ranges::all_of(list_items(list), [&](const std::string& name) {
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
