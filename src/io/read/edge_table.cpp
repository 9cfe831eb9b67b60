// Edges as delimited text, with a row for each.
#include <algorithm>
#include <atomic>
#include <charconv>
#include <cmath>

#include "io/read/edge_columns.hpp"
#include "io/read/formats.hpp"

namespace krein::io {
namespace {

/// Reads the id at the start of `text` if it is a plain integer. Returns its end, or null.
inline const char* plain_integer(const char* text, const char* end, std::uint64_t& value) {
  const char* after = std::from_chars(text, end, value).ptr;
  const auto digits = static_cast<size_t>(after - text);
  return digits == 0 || digits > IdBatch::kMaxDigits || after == end || (digits > 1 && *text == '0') ? nullptr : after;
}

/// Rows of two plain integers, and perhaps a plain weight, are the bulk of all large files. This takes them until it
/// meets any other line.
template <bool kWeighted>
void read_plain_rows(const EdgeFile& file, char delimiter, RowCursor& row, EdgeBatch& batch) {
  for (;;) {
    const std::string_view text = row.ahead();
    const char* const end = text.data() + text.size();
    std::uint64_t source = 0;
    std::uint64_t target = 0;
    double weight = 0;
    const char* at = plain_integer(text.data(), end, source);
    if (at == nullptr || *at != delimiter) return;
    at = plain_integer(at + 1, end, target);
    if constexpr (kWeighted) {
      if (at == nullptr || *at != delimiter) return;
      at = std::from_chars(at + 1, end, weight).ptr;
      if (at == end || weight <= 0 || !std::isfinite(static_cast<float>(weight))) return;
    }
    if (at != nullptr && *at == '\r' && at + 1 != end) ++at;
    if (at == nullptr || *at != '\n') return;
    file.add_edge(batch, source, target);
    if constexpr (kWeighted) batch.weights.push_back(static_cast<float>(weight));
    row.pass_line(at + 1 - text.data());
  }
}

/// The ids of a first row that may be a header after all, if they never occur again. That takes the whole file to tell.
class FirstRow {
 public:
  FirstRow(const TextTable& table, const ColumnRoles& columns, const EdgeFile& file) {
    if (file.is_secondary || file.data.header.is_set() || !table.names.empty() || table.sample.size() < 3) return;
    const Cells& first = table.sample[0];
    if (std::ssize(first) != table.dialect.width) return;
    place_ = {0, table.sample_lines[0].number};
    const char delimiter = table.dialect.delimiter;
    const auto is_word = [&](const std::string& cell) {
      const auto resembles = [&](const Cells& row) {
        return std::ranges::any_of(row, [&](const std::string& other) { return is_numbered_alike(cell, other); });
      };
      return !is_numeric(cell) && cell.size() < 40 && cell.find_first_of("/@{") == kNotFound &&
             std::none_of(table.sample.begin() + 1, table.sample.end(), resembles);
    };
    const bool has_known_relation =
        columns.relation && std::ranges::count(table.column(*columns.relation), first[*columns.relation]) > 1;
    if (std::ranges::all_of(first, is_word) && !has_known_relation)
      ids_ = {first[columns.source], first[columns.target]};
    // As pandas names columns that have no names.
    if (counts_up(first, 0) && place_.line == 1 && (delimiter == ',' || delimiter == ';')) ids_ = {"0"};
    is_alone_ = !ids_.empty();
  }

  bool is_alone() const { return is_alone_.load(std::memory_order_relaxed); }

  void look_at(const RowCursor& row, const ColumnRoles& columns) {
    if (!(place_ < row.place())) return;
    for (const std::string& id : ids_) {
      if (row[columns.source] == id || row[columns.target] == id) is_alone_ = false;
    }
  }

  /// Where few ids recur at all, a row that stands alone is no sign. Collective.
  bool may_be_header(const EdgeFile& file) const {
    const Comm& comm = file.input.comm();
    if (comm.any(!is_alone())) return false;
    const Index rows = count_entries(comm, file.blocks);
    return 2 * (file.dictionary.count() - std::ssize(ids_)) <= 3 * (rows - 1);
  }

 private:
  Cells ids_;
  Place place_;
  std::atomic<bool> is_alone_ = false;
};

/// Tells an id from a missing value, and from another spelling of a number.
class IdRules {
 public:
  IdRules(const TextTable& table, const ColumnRoles& columns, const DataSettings& data) : data_(data) {
    const auto is_whole = [](const std::string& cell) {
      return (is_digits(cell) && (cell[0] != '0' || cell == "0")) || to_respelled_whole(cell);
    };
    const auto has_plain = [&](Index column) { return std::ranges::any_of(table.column(column), is_digits); };
    among_numbers_ = table.all_in(columns.source, is_whole) && table.all_in(columns.target, is_whole) &&
                     (has_plain(columns.source) || has_plain(columns.target));
    // pandas writes a whole column as floats once it has had a gap.
    respells =
        among_numbers_ && !data.numeric_ids.is(false) && !(has_plain(columns.source) && has_plain(columns.target));
  }

  bool respells;

  /// Adds the edge if both its ids are plain integers, without parsing them twice.
  bool add_plain(const EdgeFile& file, std::string_view source, std::string_view target, EdgeBatch& batch) const {
    std::uint64_t first = 0;
    std::uint64_t second = 0;
    if (!among_numbers_ || !IdBatch::is_plain(source, first) || !IdBatch::is_plain(target, second)) return false;
    file.add_edge(batch, first, second);
    return true;
  }

  /// Empty if it is missing.
  std::string_view id(const RowCursor& row, Index column) const {
    const std::string_view text = row[column];
    const bool is_ordinary =
        !among_numbers_ && !data_.numeric_ids.is(true) && (text.size() > 4 || (!text.empty() && text.back() > 'Z'));
    return is_ordinary ? text : unusual(row, column);
  }

 private:
  std::string_view unusual(const RowCursor& row, Index column) const {
    const std::string_view text = row[column];
    if (text.empty() && data_.na.is(true)) return {};
    if (text.empty())
      row.ask(fmt::format("column {} is empty", column + 1),
              {{"data.na=true", "such a row has no edge, and its other id is a node"}});
    if (!row.is_quoted(column) && !data_.na.is(false) && (among_numbers_ ? is_no_number(text) : is_na(text))) {
      if (among_numbers_ || data_.na.is(true)) return {};
      row.ask(fmt::format("{} may be an id or a missing value", quote(text)),
              {{"data.na=true", "it is missing, so its row has no edge"}, {"data.na=false", "it is an id"}});
    }
    if (among_numbers_ && !respells && !data_.numeric_ids.is_set() && to_respelled_whole(text)) {
      row.ask(fmt::format("{} stands among whole numbers", quote(text)),
              {{"data.numeric_ids=true", fmt::format("it is node {}", *to_respelled_whole(text))},
               {"data.numeric_ids=false", "it is a node of its own"}});
    }
    return row.id(column);
  }

  const DataSettings& data_;
  bool among_numbers_;
};

std::string_view required_word(const RowCursor& row, Index column, std::string_view what) {
  if (row[column].empty()) row.refuse("column {} is empty, expected {}", column + 1, what);
  return row[column];
}

/// Empty if the id is.
std::string with_type(const RowCursor& row, Index column, std::string_view id) {
  if (id.empty()) return {};
  const std::string_view type = required_word(row, column, "a type");
  if (type.find(':') != kNotFound) row.refuse("the type {} holds a colon, which ends a type", quote(type));
  return typed_id(type, id);
}

/// A row that lacks an end adds only its other node. Returns whether it had both.
bool add_edge(const EdgeFile& file, const IdRules& rules, const RowCursor& row, const ColumnRoles& columns,
              EdgeBatch& batch) {
  std::string_view source = rules.id(row, columns.source);
  std::string respelled;
  if (source.data() != row[columns.source].data()) source = respelled = source;
  std::string_view target = rules.id(row, columns.target);
  std::string typed_target;
  if (columns.types) {
    source = respelled = with_type(row, columns.types->source, source);
    target = typed_target = with_type(row, columns.types->target, target);
  }
  if (!source.empty() && !target.empty()) {
    file.add_edge(batch, source, target);
    return true;
  }
  if (!source.empty()) batch.nodes.add(source, GraphSide::kSource);
  if (!target.empty()) batch.nodes.add(target, file.target_side());
  ++batch.incomplete;
  return false;
}

void read_attributes(const EdgeFile& file, const RowCursor& row, EdgeBatch& batch) {
  if (row.size() != 3 || !row[2].starts_with('{') || !row[2].ends_with('}')) {
    row.refuse("expected two ids and attributes in braces; write ids that hold blanks with delimiter='\\t'");
  }
  const std::string_view weight = file.data.weight.empty() ? "weight" : std::string_view(file.data.weight);
  std::string_view time;
  std::string_view relation;
  for_each_item(row[2], [&](std::string_view key, std::string_view value) {
    if (key == file.data.time) time = value;
    if (file.data.relation.is_set() && key == *file.data.relation) relation = value;
    if (key != weight || file.ignores_weights()) return;
    batch.weights.resize(batch.ends.size() / 2, 1.0F);
    batch.weights.back() = file.weight(row, value);
  });
  if (file.timed) batch.times.push_back(row.time(time));
  if (!file.has_relations) return;
  if (relation.empty()) row.refuse("the edge has no attribute {}", quote(*file.data.relation));
  batch.relations.add(relation);
}

/// What a row says about the edge that was just added.
void describe_edge(const EdgeFile& file, const RowCursor& row, const ColumnRoles& columns, EdgeBatch& batch) {
  if (columns.has_attributes) read_attributes(file, row, batch);
  if (columns.weight) batch.weights.push_back(file.weight(row, row[*columns.weight]));
  if (columns.time) batch.times.push_back(row.time(row[*columns.time]));
  if (columns.relation) batch.relations.add(required_word(row, *columns.relation, "a relation"));
  if (columns.direction) batch.state_direction(to_direction(row[*columns.direction]).value_or(false));
}

void take_statements(const TextTable& table, const ColumnRoles& columns, EdgeFile& file) {
  file.description =
      fmt::format("{}; {} to {}", table.describe(), table.describe(columns.source), table.describe(columns.target));
  if (columns.weight) file.description += ", weights in " + table.describe(*columns.weight);
  if (columns.time) file.description += ", times in " + table.describe(*columns.time);
  file.timed = columns.time || (columns.has_attributes && file.wants_times());
  if (columns.relation) file.description += ", relations in " + table.describe(*columns.relation);
  if (columns.types) {
    file.description += fmt::format(", types in {} and {}", table.describe(columns.types->source),
                                    table.describe(columns.types->target));
  }
  if (columns.passed_over && !columns.relation && !file.is_secondary) {
    file.description += fmt::format("; data.relation={} reads {} as relations", *columns.passed_over + 1,
                                    table.describe(*columns.passed_over));
  }
  file.has_relations =
      columns.relation || (columns.has_attributes && file.needs_relations() && file.data.relation.is_set());
  file.has_types_in_ids = columns.types.has_value();
  file.says_directed = columns.says_directed;
  if (columns.says_bipartite) file.say_bipartite();
}

void read_edge_table(EdgeFile& file) {
  TextTable table = edge_table(file.input, file.data);
  if (!file.data.format.is_set() && file.data.columns.empty() && !file.needs_relations() &&
      is_matrix(file.input, table))
    return read_matrix(file);
  const ColumnRoles columns = choose_edge_columns(
      file.input, table, file.is_secondary ? fitted_to(table, file.data) : file.data, file.needs_relations());
  if (columns.has_attributes && !file.data.columns.empty() && !file.is_secondary)
    fail("{} has NetworkX's attributes, so data.columns does not apply; data.weight names one", file.input.name());
  take_statements(table, columns, file);
  const IdRules rules(table, columns, file.data);
  table.dialect.numeric_ids = table.dialect.numeric_ids || rules.respells;
  const Dialect& dialect = table.dialect;
  FirstRow first(table, columns, file);
  const bool in_order = columns.source == 0 && columns.target == 1 && !columns.time;
  const bool plain_pairs = in_order && dialect.width == 2;
  const bool plain_weights = in_order && dialect.width == 3 && columns.weight == 2 && dialect.has_plain_numbers();
  file.read_text([&](const TextBlock& block, EdgeBatch& batch) {
    for (RowCursor row(block, dialect); row.next();) {
      if (first.is_alone()) first.look_at(row, columns);
      if ((columns.types || !rules.add_plain(file, row[columns.source], row[columns.target], batch)) &&
          !add_edge(file, rules, row, columns, batch))
        continue;
      describe_edge(file, row, columns, batch);
      if (first.is_alone()) continue;
      if (plain_pairs) read_plain_rows<false>(file, dialect.delimiter, row, batch);
      if (plain_weights) read_plain_rows<true>(file, dialect.delimiter, row, batch);
    }
  });
  if (first.may_be_header(file))
    table.ask("the first row may be a header, since it names what no other row does", header_readings("data.header"));
}

}  // namespace

extern const EdgeFormat kEdgeTable{"table",
                                   read_edge_table,
                                   nullptr,
                                   {},
                                   "data.header data.delimiter data.columns data.weight data.time data.type_columns "};

}  // namespace krein::io
