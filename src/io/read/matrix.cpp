// An adjacency matrix as delimited text, with or without the names of its rows and columns.
#include <algorithm>

#include "io/read/edge_columns.hpp"
#include "io/read/formats.hpp"

namespace krein::io {
namespace {

/// The names of the columns, and whether each row starts with its own. The header that was found may be none at all.
struct Margins {
  Cells columns;
  bool names_rows = false;
  std::span<const Cells> rows;
};

Margins margins_of(const TextTable& table) {
  Margins margins{table.names, false, table.sample};
  // Names above names, or pandas's numbers above one row too many.
  if (table.names.empty() && table.sample.size() > 1 && table.sample[0].size() > 1 &&
      (!is_numeric(table.sample[0].back()) || (table.sample[0].size() > 3 && counts_up(table.sample[0], 0)))) {
    margins = {table.sample[0], false, margins.rows.subspan(1)};
  }
  if (margins.rows.empty() || margins.rows[0].empty()) return margins;
  const Cells& first = margins.rows[0];
  const bool lacks_corner = !margins.columns.empty() && first.size() > margins.columns.size();
  margins.names_rows =
      lacks_corner || !is_numeric(first[0]) || (!margins.columns.empty() && is_frame_index(margins.columns[0]));
  if (margins.names_rows && !lacks_corner && !margins.columns.empty()) margins.columns.erase(margins.columns.begin());
  return margins;
}

/// One thread's rows.
struct MatrixRows {
  Strings names;
  SparseRows rows;

  Index size() const { return rows.rows(); }
};

MatrixRows parse_rows(const EdgeFile& file, const TextBlock& block, const Dialect& dialect, Index skipped) {
  MatrixRows piece;
  for (RowCursor row(block, dialect); row.next(); piece.rows.end_row()) {
    if (skipped > 0) piece.names.push_back(row.id(0));
    for (Index i = 0; skipped + i < dialect.width; ++i) {
      const std::string_view cell = row[skipped + i];
      if (cell == "0" ? !file.signed_weights : is_no_number(cell)) continue;
      const float value = file.weight(row, cell);
      if (value != 0 || file.signed_weights) piece.rows.add(static_cast<Node>(i), value);
    }
  }
  return piece;
}

bool is_plainly_matrix(const Input& input, const TextTable& table) {
  const auto [columns, names_rows, rows] = margins_of(table);
  const size_t skipped = names_rows ? 1 : 0;
  const size_t size = table.dialect.width - skipped;
  const bool has_all = input.head_is_all() && rows.size() < 100 && table.dialect.width < 100;
  if (size < 3 || rows.empty() || rows.size() > size || (has_all ? rows.size() != size : size < 9) ||
      find_ends(table.names))
    return false;
  const auto cell = [&, rows = rows](size_t i, size_t j) {
    return skipped + j < rows[i].size() ? std::string_view(rows[i][skipped + j]) : "";
  };
  bool is_symmetric = true;
  bool is_hollow = true;
  bool is_binary = true;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (names_rows && (columns.size() != size || !find_named(columns, rows[i][0]))) return false;
    for (size_t j = 0; j < rows.size(); ++j) {
      if (!is_numeric(cell(i, j)) && !is_no_number(cell(i, j))) return false;
      is_symmetric = is_symmetric && cell(i, j) == cell(j, i) && cell(i, i) == cell(j, j);
      is_binary = is_binary && (to_number(cell(i, j)) == 0 || to_number(cell(i, j)) == 1);
    }
    is_hollow = is_hollow && to_number(cell(i, i)) == 0;
  }
  if (names_rows && !is_numeric(columns[0])) {
    // Otherwise a row's name and a column's would be two nodes.
    return std::ranges::all_of(
        rows, [&, &columns = columns](const Cells& row) { return std::ranges::count(columns, row[0]) == 1; });
  }
  if (size > 3) return is_symmetric || is_hollow || is_binary || names_rows || size > 8;
  // Three rows of three could be three weighted edges, but of zeros and ones they would be loops and repeats.
  if (is_binary || (!is_symmetric && !is_hollow)) return is_binary;
  table.ask("these may be three edges or a matrix",
            {{"data.format=matrix", "an adjacency matrix"}, {"data.format=table", "a row for each edge"}});
}

}  // namespace

bool is_matrix(const Input& input, const TextTable& table) {
  if (is_plainly_matrix(input, table)) return true;
  // A row of totals, a stray word or a header in another case would otherwise make ids of a matrix's values.
  const auto names_column = [&](const Cells& row) { return !is_numeric(row[0]) && find_named(table.names, row[0]); };
  if (std::ranges::count_if(table.sample, names_column) < 3 || find_ends(table.names)) return false;
  table.ask("its rows are named as its columns are, but it is no square of numbers with the same names on both margins",
            {{"data.format=matrix", "an adjacency matrix"}, {"data.format=table", "a row for each edge"}});
}

void read_matrix(EdgeFile& file) {
  TextTable table = edge_table(file.input, file.data);
  table.dialect.ragged_advice = {};
  const Margins margins = margins_of(table);
  const Index skipped = margins.names_rows ? 1 : 0;
  if (margins.rows.size() < table.sample.size()) table.take_header();
  if (!table.sample.empty()) table.dialect.width = std::max(table.dialect.width, std::ssize(table.sample[0]));
  if (table.dialect.marked == MarkedLines::kAmbiguous && margins.names_rows) table.dialect.marked = MarkedLines::kRow;
  const Index width = table.dialect.width - skipped;
  Cells columns = margins.columns;
  for (Index i = 0; margins.columns.empty() && i < width; ++i) columns.push_back(std::to_string(i));
  if (std::ssize(columns) != width || std::ranges::count(columns, "") > 0)
    fail("{} lacks a name for some column of its matrix", file.input.name());
  file.description = "adjacency matrix, " + table.describe();

  EdgeBatch batch;
  const auto parse = [&](const TextBlock& block) { return parse_rows(file, block, table.dialect, skipped); };
  const Index height = file.input.read_counted(parse, [&](const MatrixRows& piece, Index position) {
    for (Index row = 0; row < piece.size(); ++row, ++position) {
      const bool as_column = !file.bipartite && position < width;
      const std::string source = margins.names_rows ? std::string(piece.names[row])
                                                    : (as_column ? columns[position] : std::to_string(position));
      batch.nodes.add(source);
      for (const Node column : piece.rows.row(row)) file.add_edge<std::string_view>(batch, source, columns[column]);
    }
    if (!file.ignores_weights()) batch.weights = piece.rows.values;
    file.collect(batch);
  });
  file.require_square(height, width);
  for (const std::string& name : columns) batch.nodes.add(name, file.target_side());
  file.collect(batch);
}

extern const EdgeFormat kDenseMatrix{"matrix", read_matrix, nullptr, {}, kRowSettings};

}  // namespace krein::io
