#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/read/column_names.hpp"
#include "io/read/dialect.hpp"

namespace krein::io {

/// The shape of delimited text, as worked out from its first rows. Every rank sees the same rows, and so decides, or
/// fails, alike.
class TextTable {
 public:
  TextTable(const Input& input, const DataSettings& settings, const TableKind& kind);

  Dialect dialect;
  Cells names;                ///< the header; empty without one
  std::vector<Cells> sample;  ///< the first rows below it, without empty cells at their ends
  std::vector<NumberedLine> sample_lines;

  std::optional<Index> find(ColumnKind kind) const { return find_usual(names, kind); }
  std::string name_of(Index column) const { return column < std::ssize(names) ? names[column] : ""; }
  bool is_index(Index column) const { return column < std::ssize(names) && is_frame_index(names[column]); }

  /// As `select_columns`.
  std::vector<Index> select(std::string_view key, std::string_view list) const;
  Index select_one(std::string_view key, std::string_view name) const;

  /// The sampled cells of a column, without those that are empty or say that they are missing.
  Cells column(Index column) const;

  /// Whether all of those pass a test.
  template <class Test>
  bool all_in(Index column, const Test& test) const {
    return std::ranges::all_of(this->column(column),
                               [&](const std::string& cell) { return static_cast<bool>(test(cell)); });
  }

  /// Takes the first sampled row as the header, or as a line to pass over.
  void take_header();
  void skip_first_row();

  /// As `io::ask`, with the first rows.
  [[noreturn]] void ask(std::string_view doubt, const std::vector<Reading>& readings) const;

  std::string describe() const;  ///< "tab-separated, with a header"
  std::string describe(Index column) const;
  std::string describe_columns() const;

 private:
  void find_header(const TableKind& kind);
  void find_marked_header(const Input& input, const TableKind& kind);

  std::string name_;
  std::string first_rows_;
};

/// Fails, saying what it is and what to do, if the input is not text in UTF-8 or another superset of ASCII.
void require_text(const Input& input);

}  // namespace krein::io
