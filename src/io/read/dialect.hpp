#pragma once

#include <string>
#include <vector>

#include "core/auto.hpp"
#include "io/read/row.hpp"

// How a table is written, as its first lines show.
namespace krein::io {

/// What is known of a table before looking at it.
struct TableKind {
  Auto<bool> header;
  Auto<std::string> delimiter;
  std::string named_columns;  ///< as a setting lists them; a row that holds these names is a header
  bool of_pairs = false;      ///< whether its usual names are those of edges, or those of a row for each node
  bool ragged = false;
  bool one_column = false;  ///< whether a single column will do, so that spaces may be part of an id
};

struct NumberedLine {
  std::string_view text;
  Index number;
};

using Cells = std::vector<std::string>;

inline constexpr Index kMaxTitleRows = 8;

/// The first lines that are not blank, nor comments if these are to go.
std::vector<NumberedLine> first_lines(const Input& input, bool without_comments);

/// Sets the delimiter and the grouping. Excel's line `sep=;` is obeyed, and taken off the lines.
void choose_delimiter(std::vector<NumberedLine>& lines, const TableKind& kind, Dialect& dialect);

Decimal choose_decimal(const std::vector<Cells>& rows, char delimiter, const Auto<std::string>& setting);

std::string delimiter_name(char delimiter);

}  // namespace krein::io
