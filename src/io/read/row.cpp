#include "io/read/row.hpp"

#include <algorithm>
#include <cmath>

namespace krein::io {

RowCursor::RowCursor(const TextBlock& block, const Dialect& dialect)
    : dialect_(dialect),
      file_(block.file),
      rest_(block.text),
      place_{block.start.part, block.start.line - 1},
      first_nul_(rest_.data() + std::min(rest_.find('\0'), rest_.size())) {}

bool RowCursor::next() {
  while (!rest_.empty()) {
    std::string_view& line = line_ = rest_.substr(0, end_of_line(rest_, 0, dialect_.quotes_span_lines));
    pass_line(std::min(line.size() + 1, rest_.size()));
    if (dialect_.quotes_span_lines) inner_breaks_ = count_lines(line);
    if (std::ssize(line) >= kMaxLineBytes) refuse("the line is longer than the limit of {} bytes", kMaxLineBytes);
    if (line.data() + line.size() > first_nul_) refuse("{} holds a zero byte, expected text", quote(line));
    if (place_.part == 0 && place_.line <= dialect_.skipped_lines) continue;
    if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
    while (line.ends_with('\r')) line.remove_suffix(1);
    if (is_comment()) continue;
    bool closed = split(line, dialect_.delimiter, dialect_.grouping);
    if (dialect_.grouping == Grouping::kNone && size() != dialect_.width) closed = split(line, dialect_.delimiter);
    if (!closed) refuse("a quote is not closed at the end of a field in {}", quote(line));
    if (std::ranges::all_of(*this, &std::string_view::empty) && is_passed_over()) continue;
    if (line == dialect_.header) continue;
    if (size() != dialect_.width) trim_to(dialect_.width);
    if (size() != dialect_.width && dialect_.width > 0) {
      refuse("{} has {} column{}, expected {}{}", quote(line), size(), size() == 1 ? "" : "s", dialect_.width,
             dialect_.ragged_advice);
    }
    return true;
  }
  return false;
}

bool RowCursor::is_passed_over() const {
  if (dialect_.empty_rows == EmptyRows::kSkip || size() != dialect_.width || trimmed(line_).empty()) return true;
  if (dialect_.empty_rows == EmptyRows::kKeep) return false;
  ask("the row is empty, in a file whose rows are known by their position",
      {{"data.na=true", "it is a node whose values are missing"}, {"data.na=false", "it is no row"}});
}

bool RowCursor::is_comment() {
  std::string_view text = line_;
  while (!text.empty() && is_blank(text[0])) text.remove_prefix(1);
  if (!is_marked(text)) return false;
  if (dialect_.marked == MarkedLines::kComment) return true;
  split(line_, dialect_.delimiter, dialect_.grouping);
  trim_to(dialect_.width);
  if (dialect_.width > 0 && size() != dialect_.width) return true;
  if (dialect_.marked == MarkedLines::kRow) return false;
  if (text.size() == 1 || text[1] == ' ' || text[1] == text[0]) return true;
  ask(fmt::format("{} may be a comment, or a row whose id starts with {}", quote(line_), text[0]),
      {{"data.comments=true", "such lines are comments"}, {"data.comments=false", "they are rows"}});
}

std::string_view RowCursor::respelled(std::string_view id) const {
  const std::optional<Index> whole = to_respelled_whole(id);
  return whole ? id_ = std::to_string(*whole) : id;
}

std::optional<double> RowCursor::unusual_number(std::string_view text, std::string_view what) const {
  const Decimal decimal = dialect_.decimal;
  const std::optional<double> by_point = to_number(text) ? to_number(text) : to_grouped_number(text, ',');
  std::optional<double> by_comma = text.find('.') == kNotFound ? to_comma_number(text) : to_grouped_number(text, '.');
  if (text.find_first_of(".,") == kNotFound || decimal == Decimal::kPoint) return by_point;
  if (by_point && !by_comma && (decimal == Decimal::kComma || decimal == Decimal::kSeenComma)) {
    refuse("{} {} has a decimal point, but the file has decimal commas", what, quote(text));
  }
  if (!by_point || !by_comma) return by_point ? by_point : by_comma;
  const bool has_comma = text.find(',') != kNotFound;
  if (decimal == Decimal::kComma || (has_comma && (decimal == Decimal::kSeenComma || dialect_.delimiter == ';')))
    return by_comma;
  ask(fmt::format("{} {} may have a decimal mark or a thousands separator", what, quote(text)),
      {{"data.decimal=comma", fmt::format("it is {}", *by_comma)},
       {"data.decimal=point", fmt::format("it is {}", *by_point)}});
}

float RowCursor::number(std::string_view text, std::string_view what, std::string_view advice) const {
  if (text.size() == 1 && is_digit(text[0])) return static_cast<float>(text[0] - '0');
  std::optional<double> value = to_number(text);
  if (!value || (dialect_.decimal != Decimal::kEither && dialect_.decimal != Decimal::kPoint))
    value = unusual_number(text, what);
  if (!value) value = to_truth(text);
  if (!value || !std::isfinite(static_cast<float>(*value))) {
    refuse("{} is {}, expected a finite number{}", what, quote(text), advice);
  }
  return static_cast<float>(*value);
}

double RowCursor::time(std::string_view text) const {
  const std::optional<double> value = to_time(text);
  if (!value || !std::isfinite(*value))
    refuse("the time is {}, expected a number or a date such as 2024-03-01T12:30; data.time=none ignores times",
           quote(text));
  return *value;
}

Index RowCursor::whole_number(std::string_view text, std::string_view what, Range allowed) const {
  const std::optional<Index> value = to_whole_number(text);
  if (!value || !allowed.contains(*value)) {
    refuse("{} is {}, expected a whole number from {} to {}", what, quote(text), allowed.begin, allowed.end - 1);
  }
  return *value;
}

void read_columns(Input& input, const Dialect& dialect, const std::vector<Index>& columns,
                  const std::function<void(const CellColumns&)>& visit, size_t ids) {
  const CellColumns none{std::vector<Strings>(columns.size()), {}};
  std::vector<CellColumns> pieces(input.pieces(), none);
  const auto parse = [&](const TextBlock& block, int piece) {
    CellColumns rows = none;
    for (RowCursor row(block, dialect); row.next();) {
      for (size_t i = 0; i < columns.size(); ++i)
        rows.cells[i].push_back(i < ids ? row.id(columns[i]) : row[columns[i]]);
      rows.places.push_back(row.place());
    }
    pieces[piece] = std::move(rows);
  };
  const auto gather = [&] {
    CellColumns& all = pieces.front();
    for (const CellColumns& rows : std::span(pieces).subspan(1)) {
      for (size_t i = 0; i < columns.size(); ++i) {
        for (Index row = 0; row < rows.cells[i].size(); ++row) all.cells[i].push_back(rows.cells[i][row]);
      }
      all.places.insert(all.places.end(), rows.places.begin(), rows.places.end());
    }
    visit(all);
  };
  input.read_text(parse, gather, ReadOrder::kOfFile);
}

}  // namespace krein::io
