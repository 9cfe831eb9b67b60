#include "io/read/row.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstring>

namespace krein::io {
namespace {

constexpr size_t kNone = std::string_view::npos;

bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }
bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// The first position from `at` on that is not padding.
size_t past_padding(std::string_view line, size_t at, char delimiter) {
  while (at < line.size() && (line[at] == ' ' || (line[at] == '\t' && delimiter != '\t'))) ++at;
  return at;
}

template <class T>
std::optional<T> parsed(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

}  // namespace

std::optional<double> to_number(std::string_view text) { return parsed<double>(text); }
std::optional<Index> to_whole_number(std::string_view text) { return parsed<Index>(text); }

std::optional<double> to_comma_number(std::string_view text) {
  const size_t comma = text.find(',');
  if (comma == kNone || comma + 1 == text.size() || !is_digit(text[comma + 1])) return std::nullopt;
  return to_number(std::string(text).replace(comma, 1, "."));
}

bool may_be_thousands(std::string_view text) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  const size_t comma = text.find(',');
  return comma >= 1 && comma <= 3 && text.size() == comma + 4 && text.front() != '0';
}

std::optional<double> to_days(std::string_view text) {
  // Takes a separator, if one of these is next, and the number after it.
  const auto take = [&](std::string_view separators, size_t digits, int most) -> std::optional<int> {
    if (text.size() <= digits || separators.find(text[0]) == kNone || !is_digit(text[1])) return std::nullopt;
    const std::optional<int> value = parsed<int>(text.substr(1, digits));
    if (!value || *value > most) return std::nullopt;
    text.remove_prefix(1 + digits);
    return value;
  };
  const std::optional<int> year = text.size() < 10 ? std::nullopt : parsed<int>(text.substr(0, 4));
  if (!year) return std::nullopt;
  text.remove_prefix(4);
  const int month = take("-", 2, 12).value_or(0);
  const auto date = std::chrono::year(*year) / month / take("-", 2, 31).value_or(0);
  if (!date.ok()) return std::nullopt;
  double seconds = 0;
  if (const std::optional<int> hours = take("T ", 2, 24)) {
    seconds = (3600.0 * *hours) + (60.0 * take(":", 2, 59).value_or(0));
    seconds += take(":", 2, 60).value_or(0);
    if (text.starts_with('.')) {
      const std::string_view fraction = text.substr(0, text.find_first_not_of("0123456789", 1));
      seconds += to_number(fraction).value_or(0);
      text.remove_prefix(fraction.size());
    }
    const double sign = text.starts_with('-') ? 1 : -1;
    seconds += sign * 3600 * take("+-", 2, 23).value_or(0);
    seconds += sign * 60 * take(":", 2, 59).value_or(0);
  }
  if (!text.empty() && text != "Z" && text != " UTC") return std::nullopt;
  return static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count()) + (seconds / 86400);
}

std::string_view trimmed(std::string_view text) {
  const auto is_space = [](char letter) { return is_blank(letter) || letter == '\r' || letter == '\n'; };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

bool Fields::split(std::string_view line, char delimiter) {
  fields_.clear();
  unquoted_.clear();
  const char other = delimiter == kBlanks ? '\t' : delimiter;
  bool closed = true;
  for (size_t at = 0; at <= line.size(); ++at) {
    at = past_padding(line, at, delimiter);
    if (delimiter == kBlanks && at == line.size()) break;
    if (at < line.size() && line[at] == '"') {
      if (const size_t end = add_quoted(line, at, delimiter); end != kNone) {
        at = end;
        continue;
      }
      closed = closed && other == '\t';
    }
    const size_t begin = at;
    while (at < line.size() && line[at] != delimiter && line[at] != other) ++at;
    size_t end = at;
    while (end > begin && is_blank(line[end - 1])) --end;
    fields_.emplace_back(line.data() + begin, end - begin);
  }
  return closed;
}

/// RFC 4180: a quote within quotes is doubled. Returns where the delimiter after the field is, if it is well formed.
size_t Fields::add_quoted(std::string_view line, size_t at, char delimiter) {
  unquoted_.reserve(line.size());  // once for a line, so that earlier fields stay where they are
  const size_t begin = unquoted_.size();
  for (++at; at < line.size(); ++at) {
    if (line[at] == '"' && (++at == line.size() || line[at] != '"')) {
      const size_t end = delimiter == kBlanks ? at : past_padding(line, at, delimiter);
      if (end < line.size() && line[end] != delimiter && !is_blank(line[end])) break;
      fields_.push_back(std::string_view(unquoted_).substr(begin));
      return end;
    }
    unquoted_ += line[at];
  }
  unquoted_.resize(begin);
  return kNone;
}

void Fields::trim_to(Index width) {
  if (width > 0 && size() > width && fields_[width].starts_with('#')) fields_.resize(width);
  while (size() > width && fields_.back().empty()) fields_.pop_back();
}

Row::Row(const Block& block, const Dialect& dialect)
    : dialect_(dialect),
      file_(block.file),
      rest_(block.text),
      place_{block.start.part, block.start.line - 1},
      first_nul_(rest_.data() + std::min(rest_.find('\0'), rest_.size())) {}

bool Row::next() {
  while (!rest_.empty()) {
    std::string_view line = rest_.substr(0, rest_.find('\n'));
    pass_line(std::min(line.size() + 1, rest_.size()));
    if (std::ssize(line) >= kMaxLineBytes) refuse("the line is longer than the limit of {} bytes", kMaxLineBytes);
    if (line.data() + line.size() > first_nul_) refuse("{} holds a zero byte, expected text", quote(line));
    if (place_.part == 0 && place_.line <= dialect_.skipped_lines) continue;
    if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
    while (line.ends_with('\r')) line.remove_suffix(1);
    if (is_comment(line)) continue;
    if (!split(line, dialect_.delimiter)) refuse("a quote is not closed at the end of a field in {}", quote(line));
    if (std::ranges::all_of(*this, &std::string_view::empty)) continue;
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

bool Row::is_comment(std::string_view line) {
  const std::string_view text = line.substr(past_padding(line, 0, kBlanks));
  if (!is_marked(text)) return false;
  if (dialect_.marked == Marked::kComment) return true;
  split(line, dialect_.delimiter);
  trim_to(dialect_.width);
  if (dialect_.width > 0 && size() != dialect_.width) return true;
  if (dialect_.marked == Marked::kRow) return false;
  if (text.size() == 1 || text[1] == ' ' || text[1] == text[0]) return true;
  refuse("{} may be a comment, or a row whose id starts with {}; set data.comments to true or false", quote(line),
         text[0]);
}

float Row::number(std::string_view text, std::string_view what, std::string_view advice) const {
  if (text.size() == 1 && is_digit(text[0])) return static_cast<float>(text[0] - '0');
  std::optional<double> value = to_number(text);
  if (value && dialect_.decimal == Decimal::kComma && text.find('.') != kNone) {
    refuse("{} {} has a point, but the file has decimal commas; save it without thousands separators", what,
           quote(text));
  }
  if (!value && dialect_.decimal != Decimal::kPoint) {
    value = to_comma_number(text);
    if (value && dialect_.decimal == Decimal::kEither && dialect_.delimiter != ';' && may_be_thousands(text)) {
      refuse("{} {} may have a decimal comma or a thousands separator; set data.decimal=comma, or remove separators",
             what, quote(text));
    }
  }
  if (!value) {
    const std::string word = lower_case(text);
    if (word == "true" || word == "false") value = word == "true" ? 1 : 0;
  }
  if (!value || !std::isfinite(static_cast<float>(*value))) {
    refuse("{} is {}, expected a finite number{}", what, quote(text), advice);
  }
  return static_cast<float>(*value);
}

double Row::time(std::string_view text) const {
  std::optional<double> value = to_number(text);
  if (!value) value = to_days(text);
  if (!value || !std::isfinite(*value))
    refuse("the time is {}, expected a number or a date such as 2024-03-01T12:30", quote(text));
  return *value;
}

Index Row::whole_number(std::string_view text, std::string_view what, Range allowed) const {
  const std::optional<Index> value = to_whole_number(text);
  if (!value || !allowed.contains(*value)) {
    refuse("{} is {}, expected a whole number from {} to {}", what, quote(text), allowed.begin, allowed.end - 1);
  }
  return *value;
}

void read_columns(Input& input, const Dialect& dialect, const std::vector<Index>& columns,
                  const std::function<void(const Columns&)>& visit) {
  const Columns none{std::vector<Strings>(columns.size()), {}};
  std::vector<Columns> pieces(input.pieces(), none);
  const auto parse = [&](const Block& block, int piece) {
    Columns rows = none;
    for (Row row(block, dialect); row.next();) {
      for (size_t i = 0; i < columns.size(); ++i) rows.cells[i].push_back(row.id(columns[i]));
      rows.places.push_back(row.place());
    }
    pieces[piece] = std::move(rows);
  };
  const auto gather = [&] {
    Columns& all = pieces.front();
    for (const Columns& rows : std::span(pieces).subspan(1)) {
      for (size_t i = 0; i < columns.size(); ++i) {
        for (Index row = 0; row < rows.cells[i].size(); ++row) all.cells[i].push_back(rows.cells[i][row]);
      }
      all.places.insert(all.places.end(), rows.places.begin(), rows.places.end());
    }
    visit(all);
  };
  input.read_text(parse, gather, Order::kOfFile);
}

}  // namespace krein::io
