#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/sparse.hpp"
#include "io/read/doubt.hpp"
#include "io/read/fields.hpp"
#include "io/read/input.hpp"

namespace krein::io {

enum class Decimal : std::uint8_t {
  kEither,     ///< a point, or a comma that cannot separate thousands
  kDoubtful,   ///< the same, but a point that could separate thousands is asked about too
  kSeenComma,  ///< the first rows have decimal commas
  kPoint,      ///< as the settings say, so the other mark separates thousands
  kComma
};

/// What a line is that has delimiters and no values. It matters where rows are known by their position.
enum class EmptyRows : std::uint8_t { kSkip, kKeep, kAsk };

/// What a line is that starts with # or % and yet has the width of a row. Any other such line is a comment.
enum class MarkedLines : std::uint8_t { kComment, kRow, kAmbiguous };

/// How the lines of a table become fields.
struct Dialect {
  char delimiter = kBlanks;
  Decimal decimal = Decimal::kEither;
  MarkedLines marked = MarkedLines::kComment;
  Index width = 0;          ///< fields in a row; 0 for any number
  Index skipped_lines = 0;  ///< at the top of the first part: titles and the header
  std::string header;       ///< its line, which is passed over wherever it recurs
  std::string_view ragged_advice;
  Grouping grouping = Grouping::kQuotes;
  EmptyRows empty_rows = EmptyRows::kSkip;
  bool quotes_span_lines = false;
  bool numeric_ids = false;  ///< whether the id 2.0 is 2

  /// Whether whatever `std::from_chars` reads between two delimiters is right.
  bool has_plain_numbers() const {
    return delimiter != kColons && (decimal == Decimal::kEither || decimal == Decimal::kPoint);
  }
};

inline bool is_marked(std::string_view line) { return line.starts_with('#') || line.starts_with('%'); }

/// Walks the rows of a block, passing over blank lines, comments, titles and the header.
class RowCursor : public Fields {
 public:
  RowCursor(const TextBlock& block, const Dialect& dialect);

  bool next();

  /// The text from the next line on, and a way past one line of it, for a reader with a shortcut for plain rows.
  std::string_view ahead() const { return rest_; }
  void pass_line(size_t bytes) {
    rest_.remove_prefix(bytes);
    place_.line += 1 + std::exchange(inner_breaks_, 0);
  }

  Place place() const { return place_; }

  /// Fails if it is empty. Under `numeric_ids` it lasts until the next call.
  std::string_view id(Index column) const {
    if ((*this)[column].empty()) refuse("column {} is empty, expected an id", column + 1);
    return dialect_.numeric_ids ? respelled((*this)[column]) : (*this)[column];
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

  /// As `io::ask`, with this row.
  [[noreturn]] void ask(std::string_view doubt, const std::vector<Reading>& readings) const {
    io::ask(fmt::format("{}:{}", file_, place_.line), doubt, line_, readings);
  }

 private:
  bool is_comment();
  bool is_passed_over() const;
  std::string_view respelled(std::string_view id) const;
  std::optional<double> unusual_number(std::string_view text, std::string_view what) const;

  const Dialect& dialect_;
  std::string_view file_;
  std::string_view rest_;
  std::string_view line_;
  Index inner_breaks_ = 0;  ///< within the quotes of this row
  mutable std::string id_;
  Place place_;
  const char* first_nul_;
};

/// Some columns of some rows, as text.
struct CellColumns {
  std::vector<Strings> cells;
  std::vector<Place> places;
};

/// Collective: calls `visit` on all ranks with each round's rows, in the order of the file. The first `ids` columns
/// hold ids.
void read_columns(Input& input, const Dialect& dialect, const std::vector<Index>& columns,
                  const std::function<void(const CellColumns&)>& visit, size_t ids = 2);

}  // namespace krein::io
