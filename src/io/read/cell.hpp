#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "core/types.hpp"

// What the text of one cell can mean.
namespace krein::io {

inline constexpr size_t kNotFound = std::string_view::npos;
inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

inline bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }
inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
inline bool is_digits(std::string_view text) { return !text.empty() && std::ranges::all_of(text, is_digit); }

inline bool is_valid_id(std::string_view text) { return !text.empty() && text.find('\0') == kNotFound; }

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);

/// A number as `std::from_chars` reads it, or with a leading plus.
std::optional<double> to_number(std::string_view text);
std::optional<Index> to_whole_number(std::string_view text);

/// The value of a number with a decimal comma.
std::optional<double> to_comma_number(std::string_view text);

/// The value of 1,234,567.5 if the `separator` is a comma, or of 1.234.567,5 if it is a point.
std::optional<double> to_grouped_number(std::string_view text, char separator);

/// Whether the one mark in a number could be decimal or separate thousands, as in 1,234.
bool may_be_thousands(std::string_view text, char mark);

/// Of `true` or `false`, in any case.
inline std::optional<bool> to_truth(std::string_view text) {
  const std::string word = lower_case(text);
  return word == "true" || word == "false" ? std::optional(word == "true") : std::nullopt;
}

/// A number in any of those spellings.
bool is_numeric(std::string_view text);

/// The value of a whole number that is written as a float: 2.0 or 1e+05.
std::optional<Index> to_respelled_whole(std::string_view text);

/// Days since 1970 of `2024-03-01`, which may go on as `T12:30`, `:05.5` and `Z` or `+01:00`.
std::optional<double> to_days(std::string_view text);

inline std::optional<double> to_time(std::string_view text) {
  const std::optional<double> number = to_number(text);
  return number ? number : to_days(text);
}

/// What R, pandas, SQL and spreadsheets write for a missing value, and is seldom a word.
bool is_na(std::string_view text);

/// The same, an empty cell, or a word that means as much where a number is expected.
bool is_no_number(std::string_view text);

/// Whether a spreadsheet would compute the cell, once any leading apostrophes are gone.
bool is_formula(std::string_view text);

}  // namespace krein::io
