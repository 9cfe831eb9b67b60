#include "io/read/dialect.hpp"

#include <algorithm>
#include <array>

namespace krein::io {
namespace {

constexpr size_t kSampleRows = 200;
constexpr size_t kSampleBytes = size_t{1} << 18U;  ///< wide rows are sampled fewer

struct Delimiter {
  char letter;
  std::string_view name;
};
/// In the order in which they are tried: each is likelier within a field than the one before.
constexpr auto kDelimiters = std::to_array<Delimiter>(
    {{'\t', "tab"}, {kColons, "colons"}, {';', "semicolon"}, {',', "comma"}, {'|', "bar"}, {kBlanks, "space"}});

/// Whether a field is really several numbers between blanks, as the first of `1 2 0,5` is when cut at commas.
bool hides_columns(std::string_view field, bool may_have_id) {
  Fields words;
  words.split(field, kBlanks);
  const bool has_id = may_have_id && words.size() > 2;
  return words.size() > 1 && std::all_of(words.begin() + (has_id ? words.size() - 2 : 0), words.end(), is_numeric);
}

/// NetworkX writes tuples as ids, and a dictionary after an edge.
bool has_brackets(const NumberedLine& line) {
  const std::string_view text = trimmed(line.text);
  if (text.ends_with('}')) return text.ends_with("{}") || text.find("{'") != kNotFound || text.find("{\"") != kNotFound;
  return text.starts_with('(') && text.find(')') != kNotFound && text.find(',') < text.find(')');
}

/// A delimiter fits if it splits most rows, and hides no columns. In lists of neighbours most rows may have one field,
/// so there it is enough that it frees an id that starts a row.
bool fits(const std::vector<NumberedLine>& lines, const TableKind& kind, char letter, Grouping grouping) {
  Fields fields;
  size_t votes = 0;  // two for a row, and a third for the last, which is the least likely to be a title
  for (const NumberedLine& line : lines) {
    fields.split(line.text, letter, grouping);
    const bool splits = fields.size() > 1 && (letter != kBlanks || !kind.one_column || is_numeric(fields[0]));
    if (splits) votes += &line == &lines.back() ? 3 : 2;
    const bool may_have_id = splits && letter == ',' && is_digits(fields[1].substr(0, 1));
    const auto hides = [&](std::string_view field) { return hides_columns(field, may_have_id); };
    if (letter != kBlanks && std::ranges::any_of(fields, hides)) return false;
    // Names such as std::vector have colons, but then some other delimiter too.
    if (letter == kColons && splits && fields.size() < 5 && !is_numeric(fields[0]) &&
        line.text.find_first_of(";,| ") != kNotFound)
      return false;
    const auto is_last_field = [&](const NumberedLine& other) {
      return trimmed(other.text) == fields[fields.size() - 1];
    };
    if (kind.ragged && splits && std::ranges::any_of(lines, is_last_field)) votes += lines.size();
  }
  return votes > lines.size();
}

}  // namespace

std::vector<NumberedLine> first_lines(const Input& input, bool without_comments) {
  std::string_view rest = input.head();
  std::vector<NumberedLine> lines;
  size_t bytes = 0;
  for (Index next = 1; !rest.empty() && lines.size() < kSampleRows;) {
    const size_t before = rest.size();
    std::string_view text = take_line(rest, input.quotes_span_lines());
    const Index number = std::exchange(next, next + 1 + count_lines(text));
    if (text.size() == before && !input.head_is_all() && number > 1) break;
    if (std::ssize(text) >= kMaxLineBytes) {
      fail("{}: the line is longer than the limit of {} bytes", input.where({0, number}), kMaxLineBytes);
    }
    while (text.ends_with('\r')) text.remove_suffix(1);
    if (text.find_first_not_of(" \t,;\"") == kNotFound || (without_comments && is_marked(trimmed(text)))) continue;
    lines.push_back({text, number});
    if ((bytes += text.size()) > kSampleBytes && lines.size() > kMaxTitleRows) break;
  }
  return lines;
}

void choose_delimiter(std::vector<NumberedLine>& lines, const TableKind& kind, Dialect& dialect) {
  std::optional<char> stated;
  if (!lines.empty() && lines[0].text.size() == 5 && lower_case(lines[0].text).starts_with("sep=")) {
    stated = lines[0].text.back();
    dialect.skipped_lines = lines[0].number;
    lines.erase(lines.begin());
  }
  if (kind.delimiter.is_set()) stated = std::ranges::find(kDelimiters, *kind.delimiter, &Delimiter::name)->letter;
  if (!lines.empty() && has_brackets(lines[0])) dialect.grouping = Grouping::kBrackets;
  for (const Delimiter& delimiter : kDelimiters) {
    if (!stated && fits(lines, kind, delimiter.letter, dialect.grouping)) stated = delimiter.letter;
  }
  dialect.delimiter = stated.value_or(kind.one_column ? '\t' : kBlanks);
}

Decimal choose_decimal(const std::vector<Cells>& rows, char delimiter, const Auto<std::string>& setting) {
  if (setting.is_set()) return *setting == "comma" ? Decimal::kComma : Decimal::kPoint;
  bool has_point = false;
  // No program writes both 950 and 1.200, unless the point separates thousands.
  bool has_whole = false;
  bool has_padded = false;
  for (const Cells& row : rows) {
    for (size_t column = 1; column < row.size(); ++column) {
      const std::string& cell = row[column];
      const bool has_comma = cell.find(',') != kNotFound && (to_comma_number(cell) || to_grouped_number(cell, '.'));
      if (has_comma && (delimiter == ';' || !may_be_thousands(cell, ','))) return Decimal::kSeenComma;
      const bool doubtful = may_be_thousands(cell, '.');
      has_point = has_point || (!doubtful && cell.find('.') != kNotFound && to_number(cell));
      has_padded = has_padded || (doubtful && cell.ends_with('0'));
    }
    has_whole = has_whole || (row.size() == 3 && is_digits(row[2]));
  }
  return !has_point && (delimiter == ';' || (has_whole && has_padded)) ? Decimal::kDoubtful : Decimal::kEither;
}

std::string delimiter_name(char delimiter) {
  const auto* const found = std::ranges::find(kDelimiters, delimiter, &Delimiter::letter);
  return found != kDelimiters.end() ? std::string(found->name) : quote({&delimiter, 1});
}

}  // namespace krein::io
