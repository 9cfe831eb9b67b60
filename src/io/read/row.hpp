#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/sparse.hpp"
#include "io/read/input.hpp"

namespace krein::io {

inline constexpr char kBlanks = ' ';  ///< as a delimiter: any run of spaces and tabs

enum class Decimal : std::uint8_t { kEither, kPoint, kComma };

/// What a line is that starts with # or % and yet has the width of a row. Any other such line is a comment.
enum class Marked : std::uint8_t { kComment, kRow, kAmbiguous };

/// How the lines of a table become fields.
struct Dialect {
  char delimiter = kBlanks;
  Decimal decimal = Decimal::kEither;
  Marked marked = Marked::kComment;
  Index width = 0;          ///< fields in a row; 0 for any number
  Index skipped_lines = 0;  ///< at the top of the first part: titles and the header
  std::string header;       ///< its line, which is passed over wherever it recurs
  std::string_view ragged_advice;
};

/// A number as `std::from_chars` reads it, or with a leading plus.
std::optional<double> to_number(std::string_view text);
std::optional<Index> to_whole_number(std::string_view text);

/// The value of a number with a decimal comma.
std::optional<double> to_comma_number(std::string_view text);

/// Whether a number's comma could as well separate thousands, as in 1,234.
bool may_be_thousands(std::string_view text);

/// Days since 1970 of `2024-03-01`, which may go on as `T12:30`, `:05.5` and `Z` or `+01:00`.
std::optional<double> to_days(std::string_view text);

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);

inline bool is_marked(std::string_view line) { return line.starts_with('#') || line.starts_with('%'); }

/// Fields of a line, without padding or quotes. They point into the line or into this object.
class Fields {
 public:
  /// Returns false if a quote is left open. Between tabs or blanks such a quote is taken as part of the field.
  bool split(std::string_view line, char delimiter);

  Index size() const { return std::ssize(fields_); }
  std::string_view operator[](Index column) const { return fields_[column]; }
  auto begin() const { return fields_.begin(); }
  auto end() const { return fields_.end(); }

  /// Drops empty fields, or a comment, from the end, but keeps at least `width`.
  void trim_to(Index width);

 private:
  size_t add_quoted(std::string_view line, size_t at, char delimiter);

  std::vector<std::string_view> fields_;
  std::string unquoted_;
};

/// Walks the rows of a block, passing over blank lines, comments, titles and the header.
class Row : public Fields {
 public:
  Row(const Block& block, const Dialect& dialect);

  bool next();

  /// The text from the next line on, and a way past one line of it, for a reader with a shortcut for plain rows.
  std::string_view ahead() const { return rest_; }
  void pass_line(size_t bytes) {
    rest_.remove_prefix(bytes);
    ++place_.line;
  }

  Place place() const { return place_; }

  /// Fails if it is empty.
  std::string_view id(Index column) const {
    if ((*this)[column].empty())
      refuse("column {} is empty; leave out a row that has nothing there, such as a root's", column + 1);
    return (*this)[column];
  }

  /// A finite number, or a failure that says `what` it is and ends with `advice`.
  float number(std::string_view text, std::string_view what, std::string_view advice = {}) const;

  /// A number, or an ISO date as days since 1970.
  double time(std::string_view text) const;

  /// A whole number in `allowed`.
  Index whole_number(std::string_view text, std::string_view what, Range allowed) const;

  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> message, Args&&... args) const {
    fail("{}:{}: {}", file_, place_.line, fmt::format(message, std::forward<Args>(args)...));
  }

 private:
  bool is_comment(std::string_view line);

  const Dialect& dialect_;
  std::string_view file_;
  std::string_view rest_;
  Place place_;
  const char* first_nul_;
};

/// Some columns of some rows, as text.
struct Columns {
  std::vector<Strings> cells;
  std::vector<Place> places;
};

/// Collective: calls `visit` on all ranks with each round's rows, in the order of the file. No cell may be empty.
void read_columns(Input& input, const Dialect& dialect, const std::vector<Index>& columns,
                  const std::function<void(const Columns&)>& visit);

}  // namespace krein::io
