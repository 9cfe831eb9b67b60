#include "io/read/cell.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <chrono>
#include <cmath>

namespace krein::io {
namespace {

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
  if (comma == kNotFound || comma + 1 == text.size() || !is_digit(text[comma + 1])) return std::nullopt;
  return to_number(std::string(text).replace(comma, 1, "."));
}

std::optional<double> to_grouped_number(std::string_view text, char separator) {
  const size_t first = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
  size_t at = text.find_first_not_of("0123456789", first);
  if (at == kNotFound || at == first || at > first + 3 || text[first] == '0' || text[at] != separator)
    return std::nullopt;
  std::string plain(text.substr(0, at));
  for (; at < text.size() && text[at] == separator; at += 4) {
    if (at + 4 > text.size() || !is_digits(text.substr(at + 1, 3))) return std::nullopt;
    plain += text.substr(at + 1, 3);
  }
  if (at == text.size()) return to_number(plain);
  return text[at] == (separator == ',' ? '.' : ',') ? to_number(plain.append(".").append(text.substr(at + 1)))
                                                    : std::nullopt;
}

bool may_be_thousands(std::string_view text, char mark) {
  return text.size() > 4 && text.find_first_of(".,") == text.size() - 4 && to_grouped_number(text, mark);
}

bool is_numeric(std::string_view text) {
  return to_number(text) || to_comma_number(text) || to_grouped_number(text, ',') || to_grouped_number(text, '.');
}

std::optional<Index> to_respelled_whole(std::string_view text) {
  if (text.find_first_of(".eE") == kNotFound) return std::nullopt;
  const std::optional<double> value = to_number(text);
  if (!value || *value != std::floor(*value) || std::abs(*value) > 0x1p53) return std::nullopt;
  return static_cast<Index>(*value);
}

bool is_na(std::string_view text) {
  static constexpr auto kMarks = std::to_array<std::string_view>({"NA", "NaN", "NULL", "N/A", "#N/A", "<NA>", "\\N"});
  return std::ranges::find(kMarks, text) != kMarks.end();
}

bool is_no_number(std::string_view text) {
  static constexpr auto kWords = std::to_array<std::string_view>({"", "nan", "null", "None", "n/a", "na"});
  return is_na(text) || std::ranges::find(kWords, text) != kWords.end();
}

bool is_formula(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of("' \t\r\n"), text.size()));
  if (text.size() < 2 || to_number(text)) return false;
  return text[0] == '=' ||
         (std::string_view("+-@").find(text[0]) != kNotFound && text.find_first_of("(|!+*", 1) != kNotFound);
}

std::optional<double> to_days(std::string_view text) {
  // Takes a separator, if one of these is next, and the number after it.
  const auto take = [&](std::string_view separators, size_t digits, int most) -> std::optional<int> {
    if (text.size() <= digits || separators.find(text[0]) == kNotFound || !is_digit(text[1])) return std::nullopt;
    const std::optional<int> value = parsed<int>(text.substr(1, digits));
    if (!value || *value > most) return std::nullopt;
    text.remove_prefix(1 + digits);
    return value;
  };
  const std::optional<int> year = text.size() < 10 ? std::nullopt : parsed<int>(text.substr(0, 4));
  if (!year) return std::nullopt;
  text.remove_prefix(4);
  const int month = take("-/", 2, 12).value_or(0);
  const auto date = std::chrono::year(*year) / month / take("-/", 2, 31).value_or(0);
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

}  // namespace krein::io
