#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/read/column_names.hpp"
#include "io/read/row.hpp"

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

/// The shape of delimited text, as worked out from its first rows. Every rank sees the same rows, and so decides, or
/// fails, alike.
class Table {
 public:
  using Cells = std::vector<std::string>;

  Table(const Input& input, const DataSettings& settings, const TableKind& kind);

  Dialect dialect;
  Cells names;                ///< the header; empty without one
  std::vector<Cells> sample;  ///< the first rows below it
  std::vector<Index> sample_lines;

  /// The first column with a usual name of this kind.
  std::optional<Index> find(Usual kind) const;

  /// As `select_columns`.
  std::vector<Index> select(std::string_view key, std::string_view list) const;

  /// The share of the sampled rows that have a number in this column.
  double numeric_share(Index column) const;

  /// Takes the first sampled row as a line to pass over.
  void skip_first_row();

  std::string describe() const;  ///< "tab-separated, with a header"
  std::string describe(Index column) const;
  std::string describe_columns() const;

 private:
  void find_header(const TableKind& kind);

  std::string name_;
};

/// Fails, saying what it is and what to do, if the input is not text in UTF-8 or another superset of ASCII.
void require_text(const Input& input);

}  // namespace krein::io
