#include "io/read/table.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace krein::io {
namespace {

constexpr size_t kSampleRows = 200;
constexpr size_t kSampleBytes = size_t{1} << 18U;  ///< wide rows are sampled fewer
constexpr Index kMaxTitleRows = 8;

struct Line {
  std::string_view text;
  Index number;
};

struct Delimiter {
  char letter;
  std::string_view name;
};
/// In the order in which they are tried: each is likelier within a field than the one before.
constexpr std::array<Delimiter, 5> kDelimiters{
    {{'\t', "tab"}, {';', "semicolon"}, {',', "comma"}, {'|', "bar"}, {kBlanks, "space"}}};

bool is_numeric(std::string_view text) { return to_number(text) || to_comma_number(text); }

std::vector<Line> sample_of(const Input& input, bool comments) {
  std::string_view rest = input.head();
  if (!input.head_is_all() && rest.find('\n') != std::string_view::npos) rest = rest.substr(0, rest.rfind('\n'));
  std::vector<Line> lines;
  size_t bytes = 0;
  for (Index number = 1; !rest.empty() && lines.size() < kSampleRows; ++number) {
    std::string_view text = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(text.size() + 1, rest.size()));
    if (std::ssize(text) >= kMaxLineBytes) {
      fail("{}: the line is longer than the limit of {} bytes", input.where({0, number}), kMaxLineBytes);
    }
    while (text.ends_with('\r')) text.remove_suffix(1);
    if (text.find_first_not_of(" \t,;\"") == std::string_view::npos || (comments && is_marked(trimmed(text)))) continue;
    lines.push_back({text, number});
    if ((bytes += text.size()) > kSampleBytes && lines.size() > kMaxTitleRows) break;
  }
  return lines;
}

/// Whether a field is really several numbers between blanks, as the first of `1 2 0,5` is when cut at commas.
bool hides_columns(std::string_view field, bool may_have_id) {
  Fields words;
  words.split(field, kBlanks);
  const bool has_id = may_have_id && words.size() > 2;
  return words.size() > 1 && std::all_of(words.begin() + (has_id ? words.size() - 2 : 0), words.end(), is_numeric);
}

bool may_be_decimal(std::string_view after_comma) { return is_numeric(after_comma.substr(0, 1)); }

/// A delimiter fits if it splits most rows, and hides no columns.
char choose_delimiter(const std::vector<Line>& lines, const TableKind& kind) {
  if (kind.delimiter.is_set()) return std::ranges::find(kDelimiters, *kind.delimiter, &Delimiter::name)->letter;
  Fields fields;
  for (const Delimiter& delimiter : kDelimiters) {
    const char letter = delimiter.letter;
    size_t votes = 0;  // two for a row, and a third for the last, which is the least likely to be a title
    bool hides = false;
    for (const Line& line : lines) {
      fields.split(line.text, letter);
      const bool splits = fields.size() > 1 && (letter != kBlanks || !kind.one_column || is_numeric(fields[0]));
      if (splits) votes += &line == &lines.back() ? 3 : 2;
      const bool may_have_id = splits && letter == ',' && may_be_decimal(fields[1]);
      for (const std::string_view field : fields) hides = hides || hides_columns(field, may_have_id);
    }
    if (votes > lines.size() && (!hides || letter == kBlanks)) return letter;
  }
  return kind.one_column ? '\t' : kBlanks;
}

/// The commonest; of equals, the one that comes first below a possible title.
Index usual_width(const std::vector<Table::Cells>& rows) {
  std::map<size_t, Index> counts;
  for (const Table::Cells& row : rows) ++counts[row.size()];
  size_t best = 0;
  for (const Table::Cells& row : rows) {
    if (best < 2 || (row.size() > 1 && counts[row.size()] > counts[best])) best = std::max<size_t>(row.size(), 1);
  }
  return static_cast<Index>(best);
}

bool has_usual_names(const Table::Cells& row, const TableKind& kind) {
  const auto has = [&](Usual usual) {
    return std::ranges::any_of(row, [&](const std::string& cell) { return is_usual(cell, usual); });
  };
  for (const std::string& name : listed(kind.named_columns)) {
    const auto same = [&](const std::string& cell) { return lower_case(cell) == lower_case(name); };
    if (!is_numeric(name) && std::ranges::any_of(row, same)) return true;
  }
  // pandas leaves its index unnamed, and numbers the columns that have no names.
  const bool numbered =
      row.size() > 2 && (counts_up(std::span(row).subspan(1), 0) || counts_up(std::span(row).subspan(1), 1));
  if (numbered && (row[0].empty() || (!kind.of_pairs && is_usual(row[0], Usual::kId)))) return true;
  if (kind.of_pairs) return has(Usual::kSource) && has(Usual::kTarget);
  return (has(Usual::kId) || (row.size() > 1 && row[0].empty())) && std::ranges::none_of(row, is_numeric);
}

/// Whether the row starts as an edge does, with an id that later rows have too.
bool recurs_below(const std::vector<Table::Cells>& rows, Index row) {
  return std::any_of(rows.begin() + row + 1, rows.end(), [&](const Table::Cells& below) {
    return below != rows[row] && !rows[row][0].empty() && std::ranges::count(below, rows[row][0]) > 0;
  });
}

bool above_numbers(const std::vector<Table::Cells>& rows, Index row, Index column) {
  const auto has_number = [&](const Table::Cells& cells) {
    return column < std::ssize(cells) && is_numeric(cells[column]);
  };
  return row + 1 < std::ssize(rows) && std::all_of(rows.begin() + row + 1, rows.end(), has_number);
}

/// For a row that is all text. Ragged rows share only their first column.
bool is_text_above_numbers(const std::vector<Table::Cells>& rows, Index row, bool ragged) {
  for (Index column = 0; column < (ragged ? 1 : std::ssize(rows[row])); ++column) {
    if (above_numbers(rows, row, column)) return !recurs_below(rows, row);
  }
  return false;
}

/// Whether names such as node1 stand above ids such as node7.
bool is_numbered_like_next(const std::vector<Table::Cells>& rows, Index row) {
  const auto stem = [](std::string_view cell) { return cell.substr(0, cell.find_last_not_of("0123456789") + 1); };
  const std::string& name = rows[row][0];
  return row + 1 < std::ssize(rows) && stem(name) != name && !stem(name).empty() &&
         stem(rows[row + 1][0]) == stem(name);
}

Decimal choose_decimal(const std::vector<Table::Cells>& rows, char delimiter, const Auto<std::string>& setting) {
  if (setting.is_set()) return *setting == "comma" ? Decimal::kComma : Decimal::kPoint;
  for (const Table::Cells& row : rows) {
    for (size_t column = 1; column < row.size(); ++column) {
      if (to_comma_number(row[column]) && (delimiter == ';' || !may_be_thousands(row[column]))) return Decimal::kComma;
    }
  }
  return Decimal::kEither;
}

}  // namespace

Table::Table(const Input& input, const DataSettings& settings, const TableKind& kind) : name_(input.name()) {
  require_text(input);
  const bool comments = !settings.comments.is_set() || *settings.comments;
  const std::vector<Line> lines = sample_of(input, comments);
  dialect.delimiter = choose_delimiter(lines, kind);
  Fields fields;
  for (const Line& line : lines) {
    fields.split(line.text, dialect.delimiter);
    fields.trim_to(0);
    if (fields.size() == 0) continue;
    // Parts that were joined end to end repeat their header.
    if (!sample.empty() && line.text == lines.front().text && std::ranges::none_of(fields, is_numeric)) continue;
    sample.emplace_back(fields.begin(), fields.end());
    sample_lines.push_back(line.number);
  }
  if (!kind.ragged) dialect.width = usual_width(sample);
  find_header(kind);
  if (!names.empty()) {
    dialect.header = std::ranges::find(lines, dialect.skipped_lines, &Line::number)->text;
    if (!kind.ragged) dialect.width = std::max(dialect.width, std::ssize(names));
    // R's write.table gives the column of row names no name.
    if (!kind.ragged && std::ssize(names) + 1 == dialect.width && (!kind.of_pairs || dialect.header[0] == '"')) {
      names.insert(names.begin(), "");
    }
  }
  dialect.decimal = choose_decimal(sample, dialect.delimiter, settings.decimal);
  if (!comments) dialect.marked = Marked::kRow;
  if (settings.comments.is_set() || numeric_share(0) == 1) return;

  // Text ids may be hashtags. Down to a header or NetworkX's date, marked lines at the top are comments all the same.
  dialect.marked = Marked::kAmbiguous;
  for (const Line& line : sample_of(input, false)) {
    if (!is_marked(trimmed(line.text))) break;
    fields.split(line.text, dialect.delimiter);
    if (line.text.starts_with("# GMT ") || has_usual_names({fields.begin(), fields.end()}, kind)) {
      dialect.skipped_lines = std::max(dialect.skipped_lines, line.number);
    }
  }
}

void Table::find_header(const TableKind& kind) {
  const Index candidates = std::min(std::ssize(sample), kMaxTitleRows);
  const auto is_text = [&](Index row) { return std::ranges::none_of(sample[row], is_numeric); };
  const auto fits = [&](Index row) { return kind.ragged || std::ssize(sample[row]) == dialect.width; };
  const auto skip_through = [&](Index row, bool is_header) {
    if (is_header) names = sample[row];
    for (Index i = 0; i <= row; ++i) skip_first_row();
  };
  const bool refused = kind.header.is_set() && !*kind.header;

  // What stands above a header is a title, unless it could be a row.
  for (Index row = 0; row < candidates && !refused; ++row) {
    const bool wide_enough = std::ssize(sample[row]) + 1 >= dialect.width;
    if (has_usual_names(sample[row], kind) && wide_enough) {
      if (kind.of_pairs && !kind.header.is_set() && is_numbered_like_next(sample, row)) {
        fail("{}:{}: the row may be a header or an edge; set data.header to true or false", name_, sample_lines[row]);
      }
      return skip_through(row, true);
    }
    if (fits(row) && is_text(row) && (kind.header.is_set() || is_text_above_numbers(sample, row, kind.ragged))) {
      return skip_through(row, true);
    }
    const bool set_apart = row + 1 < candidates && sample_lines[row + 1] > sample_lines[row] + 1;
    const bool over_numbers = is_text(row) && above_numbers(sample, std::min(row + 1, candidates - 1), 0);
    const bool is_full = std::ranges::count(sample[row], "") == 0;
    if (std::ranges::all_of(sample[row], is_numeric) || (fits(row) && is_full && !set_apart && !over_numbers)) break;
  }
  if (kind.header.is_set() && *kind.header && !sample.empty()) return skip_through(0, true);

  // Without a header, only words above numeric ids can be told from a ragged row.
  for (Index row = 0; row < candidates && !fits(row) && !is_numeric(sample[row][0]); ++row) {
    if (above_numbers(sample, row, 0)) return skip_through(row, false);
  }
}

void Table::skip_first_row() {
  dialect.skipped_lines = sample_lines.front();
  sample.erase(sample.begin());
  sample_lines.erase(sample_lines.begin());
}

std::optional<Index> Table::find(Usual kind) const {
  const auto found = std::ranges::find_if(names, [&](const std::string& name) { return is_usual(name, kind); });
  return found == names.end() ? std::nullopt : std::optional(found - names.begin());
}

std::vector<Index> Table::select(std::string_view key, std::string_view list) const {
  return select_columns(key, list, name_, names, dialect.width);
}

double Table::numeric_share(Index column) const {
  const auto numeric = [&](const Cells& row) { return column < std::ssize(row) && is_numeric(row[column]); };
  return sample.empty() ? 1 : static_cast<double>(std::ranges::count_if(sample, numeric)) / double(sample.size());
}

std::string Table::describe() const {
  return fmt::format("{}-separated{}{}", std::ranges::find(kDelimiters, dialect.delimiter, &Delimiter::letter)->name,
                     dialect.decimal == Decimal::kComma ? ", decimal commas" : "",
                     !names.empty()              ? fmt::format(", header on line {}", dialect.skipped_lines)
                     : dialect.skipped_lines > 0 ? fmt::format(", rows below line {}", dialect.skipped_lines)
                                                 : "");
}

std::string Table::describe(Index column) const {
  const bool named = column < std::ssize(names) && !names[column].empty();
  return named ? quote(names[column]) : fmt::format("column {}", column + 1);
}

std::string Table::describe_columns() const { return columns_in_words(names, dialect.width); }

}  // namespace krein::io
