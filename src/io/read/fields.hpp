#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "io/read/cell.hpp"

namespace krein::io {

inline constexpr char kBlanks = ' ';   ///< as a delimiter: any run of spaces and tabs
inline constexpr char kColons = '\0';  ///< as a delimiter: `::`

/// What keeps a delimiter within a field: quotes as in CSV, nothing, or the brackets of Python's tuples and
/// dictionaries.
enum class Grouping : std::uint8_t { kQuotes, kNone, kBrackets };

/// Fields of a line, without padding or quotes. They point into the line or into this object.
class Fields {
 public:
  /// Returns false if a quote is left open. Between tabs or blanks such a quote is taken as part of the field. The
  /// apostrophe that `as_cell` puts before a formula is taken off.
  bool split(std::string_view line, char delimiter, Grouping grouping = Grouping::kQuotes);

  Index size() const { return std::ssize(fields_); }
  std::string_view operator[](Index column) const { return fields_[column]; }
  auto begin() const { return fields_.begin(); }
  auto end() const { return fields_.end(); }

  bool is_quoted(Index column) const {
    const char* const first = fields_[column].data();
    return !std::less()(first, unquoted_.data()) && std::less()(first, unquoted_.data() + unquoted_.size());
  }

  /// Drops empty fields, or a comment, from the end, but keeps at least `width`.
  void trim_to(Index width);

 private:
  void split_unquoted(std::string_view line, char delimiter, bool brackets);
  size_t add_quoted(std::string_view line, size_t at, char delimiter);

  std::vector<std::string_view> fields_;
  std::string unquoted_;
};

/// `0.5` of NumPy's `np.float64(0.5)`; any other text as it is.
std::string_view without_constructor(std::string_view text);

/// Calls `visit(key, value)` for the items of a dictionary as Python prints it, both without quotes.
void for_each_item(std::string_view dictionary, const std::function<void(std::string_view, std::string_view)>& visit);

}  // namespace krein::io
