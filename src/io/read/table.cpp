#include "io/read/table.hpp"

#include <algorithm>
#include <map>

namespace krein::io {
namespace {

/// The commonest; of equals, the one that comes first below a possible title.
Index usual_width(const std::vector<Cells>& rows) {
  std::map<size_t, Index> counts;
  for (const Cells& row : rows) ++counts[row.size()];
  size_t best = 0;
  for (const Cells& row : rows) {
    if (best < 2 || (row.size() > 1 && counts[row.size()] > counts[best])) best = std::max<size_t>(row.size(), 1);
  }
  return static_cast<Index>(best);
}

bool is_text(const Cells& row) {
  return std::ranges::none_of(row, [](const std::string& cell) { return is_numeric(cell) || is_na(cell); });
}

bool has_usual_names(const Cells& row, const TableKind& kind) {
  for (const std::string& name : list_items(kind.named_columns)) {
    if (!name.empty() && !is_numeric(name) && find_named(row, name)) return true;
  }
  // pandas leaves its index unnamed, and numbers the columns that have no names.
  const bool numbered =
      row.size() > (kind.of_pairs ? 2 : 1) &&
      (counts_up(std::span(row).subspan(1), 0) || (row.size() > 2 && counts_up(std::span(row).subspan(1), 1)));
  if (numbered && (row[0].empty() || (!kind.of_pairs && is_usual(row[0], ColumnKind::kId)))) return true;
  if (row.size() > (kind.of_pairs ? 2 : 1) && is_frame_index(row[0]) && is_text(row)) return true;
  if (kind.of_pairs) return find_ends(row).has_value();
  return is_text(row) && (find_usual(row, ColumnKind::kId) || ends_with_id(row[0]));
}

/// Whether later rows have this cell of a row too.
bool recurs_below(const std::vector<Cells>& rows, Index row, Index column) {
  return std::any_of(rows.begin() + row + 1, rows.end(), [&](const Cells& below) {
    return below != rows[row] && !rows[row][column].empty() && std::ranges::count(below, rows[row][column]) > 0;
  });
}

bool above_numbers(const std::vector<Cells>& rows, Index row, Index column) {
  Index numbers = 0;
  for (const Cells& cells : std::span(rows).subspan(row + 1)) {
    if (column >= std::ssize(cells) || is_no_number(cells[column])) continue;
    if (!is_numeric(cells[column]) && !to_days(cells[column])) return false;
    ++numbers;
  }
  return numbers > 0;
}

/// For a row that is all text. Ragged rows share only their first column.
bool is_text_above_numbers(const std::vector<Cells>& rows, Index row, bool ragged) {
  for (Index column = 0; column < (ragged ? 1 : std::ssize(rows[row])); ++column) {
    if (above_numbers(rows, row, column) && !to_days(rows[row][column])) return !recurs_below(rows, row, 0);
  }
  return false;
}

/// Whether usual names could be ids: node1 stands above node7, or both occur below.
bool may_be_edge(const std::vector<Cells>& rows, Index row) {
  if (row + 1 == std::ssize(rows) || rows[row].size() < 2) return false;
  return is_numbered_alike(rows[row][0], rows[row + 1][0]) ||
         (recurs_below(rows, row, 0) && recurs_below(rows, row, 1) && !rows[row][0].empty());
}

}  // namespace

TextTable::TextTable(const Input& input, const DataSettings& settings, const TableKind& kind) : name_(input.name()) {
  require_text(input);
  const bool comments = !settings.comments.is(false);
  std::vector<NumberedLine> lines = first_lines(input, comments);
  dialect.quotes_span_lines = input.quotes_span_lines();
  dialect.numeric_ids = settings.numeric_ids.is(true);
  choose_delimiter(lines, kind, dialect);
  Fields fields;
  for (const NumberedLine& line : lines) {
    if (sample.size() < 4) (first_rows_ += line.text) += '\n';
    fields.split(line.text, dialect.delimiter, dialect.grouping);
    fields.trim_to(0);
    if (fields.size() == 0) continue;
    // Parts that were joined end to end repeat their header.
    if (!sample.empty() && line.text == lines.front().text && std::ranges::none_of(fields, is_numeric)) continue;
    sample.emplace_back(fields.begin(), fields.end());
    sample_lines.push_back(line);
  }
  if (!kind.ragged) dialect.width = usual_width(sample);
  if (comments && !kind.ragged && !kind.header.is(false)) find_marked_header(input, kind);
  if (names.empty()) find_header(kind);
  if (!names.empty() && !kind.ragged) {
    dialect.width = std::max(dialect.width, std::ssize(names));
    // R's write.table gives the column of row names no name.
    if (std::ssize(names) + 1 == dialect.width && (!kind.of_pairs || dialect.header[0] == '"'))
      names.insert(names.begin(), "");
  }
  dialect.decimal = choose_decimal(sample, dialect.delimiter, settings.decimal);
  if (!comments) dialect.marked = MarkedLines::kRow;
  if (settings.comments.is_set() || all_in(0, is_numeric)) return;

  // Text ids may be hashtags. Down to NetworkX's date, marked lines at the top are comments all the same.
  dialect.marked = MarkedLines::kAmbiguous;
  for (const NumberedLine& line : first_lines(input, false)) {
    if (!is_marked(trimmed(line.text))) break;
    if (line.text.starts_with("# GMT ")) dialect.skipped_lines = std::max(dialect.skipped_lines, line.number);
  }
}

/// A comment above the rows is their header if it has as many cells, and names that are known.
void TextTable::find_marked_header(const Input& input, const TableKind& kind) {
  if (sample.empty() || has_usual_names(sample[0], kind)) return;
  Fields fields;
  for (const NumberedLine& line : first_lines(input, false)) {
    const std::string_view text = trimmed(line.text);
    if (!is_marked(text)) break;
    fields.split(text.substr(std::min(text.find_first_not_of("#% "), text.size())), dialect.delimiter);
    fields.trim_to(0);
    const Cells cells(fields.begin(), fields.end());
    if (std::ssize(cells) != dialect.width || cells.empty() || !is_text(cells)) continue;
    const auto is_known = [](const std::string& cell) {
      return is_usual(cell, ColumnKind::kWeight) || is_usual(cell, ColumnKind::kTime) ||
             is_usual(cell, ColumnKind::kType) || is_usual(cell, ColumnKind::kDistance);
    };
    const bool names_a_third = kind.of_pairs && cells.size() > 2 && !is_known(cells[0]) && is_known(cells.back());
    // Between blanks a comment is mostly prose, so there the first word must be a name.
    const std::optional<EndColumns> ends = find_ends(cells);
    const bool leads = dialect.delimiter != kBlanks ||
                       (kind.of_pairs ? !ends || ends->source == 0 : is_usual(cells[0], ColumnKind::kId));
    if (!leads || !(names_a_third || has_usual_names(cells, kind))) continue;
    names = cells;
    dialect.header = line.text;
    dialect.skipped_lines = line.number;
  }
  // A row that is a header by itself says more.
  if (!names.empty() && is_text(sample[0]) && is_text_above_numbers(sample, 0, false)) names.clear();
}

void TextTable::find_header(const TableKind& kind) {
  const Index candidates = std::min(std::ssize(sample), kMaxTitleRows);
  const auto fits = [&](Index row) { return kind.ragged || std::ssize(sample[row]) == dialect.width; };
  const auto take = [&](Index row) {
    for (Index i = 0; i < row; ++i) skip_first_row();
    take_header();
  };

  // What stands above a header is a title, unless it could be a row.
  for (Index row = 0; row < candidates && !kind.header.is(false); ++row) {
    const Cells& cells = sample[row];
    if (has_usual_names(cells, kind) && std::ssize(cells) + 1 >= dialect.width) {
      if (kind.of_pairs && !kind.header.is_set() && !is_frame_index(cells[0]) && may_be_edge(sample, row) &&
          std::ssize(cells) < 4) {
        ask("the first row may be a header or an edge", header_readings("data.header"));
      }
      return take(row);
    }
    if (fits(row) && is_text(cells) && (kind.header.is_set() || is_text_above_numbers(sample, row, kind.ragged)))
      return take(row);
    const bool set_apart = row + 1 < candidates && sample_lines[row + 1].number > sample_lines[row].number + 1;
    const bool over_numbers = is_text(cells) && above_numbers(sample, std::min(row + 1, candidates - 1), 0);
    const bool is_full = std::ranges::count(cells, "") == 0;
    if (std::ranges::all_of(cells, is_numeric) || (fits(row) && is_full && !set_apart && !over_numbers)) break;
  }
  if (sample.empty()) return;
  if (kind.header.is(true)) return take(0);

  // pandas numbers the columns that have no names. Above ids that are all words, that is no row.
  const auto starts_with_word = [](const Cells& row) { return !is_numeric(row[0]) && !is_no_number(row[0]); };
  if (!kind.header.is_set() && !kind.ragged && sample.size() > 1 && sample[0].size() > 1 && counts_up(sample[0], 0) &&
      dialect.delimiter != kBlanks && std::all_of(sample.begin() + 1, sample.end(), starts_with_word)) {
    return take(0);
  }

  // Without a header, only words above numeric ids can be told from a ragged row.
  for (Index row = 0; row < candidates && !fits(row) && !is_numeric(sample[row][0]); ++row) {
    if (!above_numbers(sample, row, 0)) continue;
    for (Index i = 0; i <= row; ++i) skip_first_row();
    return;
  }
}

void TextTable::take_header() {
  names = sample.front();
  // Numbers could recur as a row.
  dialect.header = counts_up(names, 0) ? "\n" : sample_lines.front().text;
  skip_first_row();
}

void TextTable::skip_first_row() {
  dialect.skipped_lines = sample_lines.front().number;
  sample.erase(sample.begin());
  sample_lines.erase(sample_lines.begin());
}

std::vector<Index> TextTable::select(std::string_view key, std::string_view list) const {
  return select_columns(key, list, name_, names, dialect.width);
}

Index TextTable::select_one(std::string_view key, std::string_view name) const {
  const std::vector<Index> columns = select(key, name);
  if (columns.size() != 1) fail("{} is {}, expected one column", key, quote(name));
  return columns.front();
}

Cells TextTable::column(Index column) const {
  Cells cells;
  for (const Cells& row : sample) {
    if (column < std::ssize(row) && !is_no_number(row[column])) cells.push_back(row[column]);
  }
  return cells;
}

void TextTable::ask(std::string_view doubt, const std::vector<Reading>& readings) const {
  io::ask(name_, doubt, first_rows_, readings);
}

std::string TextTable::describe() const {
  const bool commas = dialect.decimal == Decimal::kComma || dialect.decimal == Decimal::kSeenComma;
  return fmt::format("{}-separated{}{}", delimiter_name(dialect.delimiter), commas ? ", decimal commas" : "",
                     !names.empty()              ? fmt::format(", header on line {}", dialect.skipped_lines)
                     : dialect.skipped_lines > 0 ? fmt::format(", rows below line {}", dialect.skipped_lines)
                                                 : "");
}

std::string TextTable::describe(Index column) const {
  return name_of(column).empty() ? fmt::format("column {}", column + 1) : quote(names[column]);
}

std::string TextTable::describe_columns() const { return columns_in_words(names, dialect.width); }

}  // namespace krein::io
