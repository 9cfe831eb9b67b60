// Matrix Market (Boisvert, Pozo and Remington 1996): a banner, comments, the sizes, and then entries counted from 1.
#include <algorithm>

#include "io/read/formats.hpp"

namespace krein::io {
namespace {

struct Banner {
  bool is_array = false;  ///< all values, column by column, without their positions
  bool is_pattern = false;
  bool is_symmetric = false;  ///< only one triangle is listed
  Index rows = 0;
  Index columns = 0;
  Index entries = 0;
  Dialect dialect;

  std::string describe() const {
    return fmt::format("Matrix Market, {} by {}, {}", rows, columns, is_symmetric ? "symmetric" : "general");
  }
};

bool is_matrix_market(const Input& input) {
  const std::string start = lower_case(trimmed(input.head().substr(0, 32)));
  return start.starts_with("%%matrixmarket") || start.starts_with("%matrixmarket");
}

Banner read_banner(const Input& input) {
  require_text(input);
  const std::string_view head = input.head();
  const std::string first = lower_case(trimmed(head.substr(0, head.find('\n'))));
  Fields words;
  words.split(first, kBlanks);
  const auto among = [&](Index i, std::initializer_list<std::string_view> allowed) {
    return std::ranges::count(allowed, words[i]) > 0;
  };
  if (!is_matrix_market(input) || words.size() < 5 || !among(1, {"matrix"}) || !among(2, {"coordinate", "array"}) ||
      !among(3, {"real", "double", "integer", "unsigned-integer", "pattern"}) || !among(4, {"general", "symmetric"})) {
    fail("{}: found {}, expected %%MatrixMarket matrix coordinate|array real|integer|pattern general|symmetric",
         input.where({0, 1}), quote(first));
  }
  Banner banner{words[2] == "array", words[3] == "pattern", words[4] == "symmetric"};
  const Dialect any;
  RowCursor sizes({head, {0, 1}, input.name()}, any);
  if (!sizes.next() || sizes.size() != (banner.is_array ? 2 : 3)) {
    sizes.refuse("expected the numbers of rows, columns{}", banner.is_array ? "" : " and entries");
  }
  banner.rows = sizes.whole_number(sizes[0], "the number of rows", {1, kMaxNodes + 1});
  banner.columns = sizes.whole_number(sizes[1], "the number of columns", {1, kMaxNodes + 1});
  if (banner.is_symmetric && banner.rows != banner.columns) sizes.refuse("a symmetric matrix must be square");
  if (banner.is_array) {
    banner.entries = banner.is_symmetric ? banner.rows * (banner.rows + 1) / 2 : banner.rows * banner.columns;
  } else {
    banner.entries = sizes.whole_number(sizes[2], "the number of entries", {0, Index{1} << 62U});
  }
  banner.dialect = {.decimal = Decimal::kPoint,
                    .width = banner.is_array ? 1 : (banner.is_pattern ? 2 : 3),
                    .skipped_lines = sizes.place().line};
  return banner;
}

/// Gives the values of an array their positions, and drops its zeros. `first` counts the values before them.
void place_array_values(const Banner& banner, Index first, CooBlock& entries) {
  Index column = banner.is_symmetric ? 0 : first / banner.rows;
  Index row = first - (column * banner.rows);
  for (const float value : std::exchange(entries.weights, {})) {
    while (row >= banner.rows && column < banner.columns) {
      ++column;
      row -= banner.rows - (banner.is_symmetric ? column : 0);
    }
    if (value != 0 && column < banner.columns) {
      entries.ends.insert(entries.ends.end(), {static_cast<Node>(row), static_cast<Node>(column)});
      entries.weights.push_back(value);
    }
    ++row;
  }
}

/// Calls `take` on all ranks with blocks of entries, counted from 0.
void read_entries(Input& input, const Banner& banner,
                  const std::function<float(const RowCursor&, std::string_view)>& value,
                  const std::function<void(CooBlock&)>& take) {
  struct Listed {
    CooBlock entries;  ///< those of an array have no ends yet
    Index size() const { return std::max(entries.size(), std::ssize(entries.weights)); }
  };
  const auto parse = [&](const TextBlock& block) {
    CooBlock entries;
    for (RowCursor row(block, banner.dialect); row.next();) {
      if (!banner.is_array) {
        entries.ends.push_back(static_cast<Node>(row.whole_number(row[0], "the row", {1, banner.rows + 1}) - 1));
        entries.ends.push_back(static_cast<Node>(row.whole_number(row[1], "the column", {1, banner.columns + 1}) - 1));
      }
      if (!banner.is_pattern || banner.is_array) entries.weights.push_back(value(row, row[row.size() - 1]));
    }
    return Listed{std::move(entries)};
  };
  const Index total = input.read_counted(parse, [&](Listed& listed, Index first) {
    if (banner.is_array) place_array_values(banner, first, listed.entries);
    take(listed.entries);
  });
  if (total != banner.entries) fail("{} has {} entries, but its header says {}", input.name(), total, banner.entries);
}

void read_matrix_market_edges(EdgeFile& file) {
  const Banner banner = read_banner(file.input);
  file.require_square(banner.rows, banner.columns);
  file.description = banner.describe();
  const bool mirror = banner.is_symmetric && (file.bipartite || file.wants_directed());
  const auto value = [&](const RowCursor& row, std::string_view text) { return file.weight(row, text); };
  EdgeBatch batch;
  read_entries(file.input, banner, value, [&](const CooBlock& entries) {
    for (Index i = 0; i < entries.size(); ++i) {
      const std::uint64_t row = entries.ends[2 * i] + 1;
      const std::uint64_t column = entries.ends[(2 * i) + 1] + 1;
      file.add_edge(batch, row, column);
      if (mirror && row != column) file.add_edge(batch, column, row);
      if (!entries.weights.empty() && !file.ignores_weights())
        batch.weights.resize(batch.ends.size() / 2, entries.weights[i]);
    }
    file.collect(batch);
  });
  require_few_nodes(file.input, std::max(banner.rows, banner.columns), banner.entries);
  file.add_numbered_nodes(banner.rows, banner.columns, 1);
}

void read_matrix_market_features(FeatureFile& file) {
  const Banner banner = read_banner(file.input);

  std::vector<CooBlock> blocks;
  read_entries(
      file.input, banner, [](const RowCursor& row, std::string_view text) { return row.number(text, "a feature"); },
      [&](CooBlock& entries) { blocks.push_back(std::move(entries)); });
  require_few_nodes(file.input, banner.rows, banner.entries);
  file.description = banner.describe();
  file.is_sparse = !banner.is_array;
  file.count_rows_from(1);
  file.add_entries(std::move(blocks), banner.rows, banner.columns, banner.is_symmetric);
}

}  // namespace

extern const EdgeFormat kMatrixMarketEdges{"mtx", read_matrix_market_edges, is_matrix_market, {".mtx"}};
extern const FeatureFormat kMatrixMarketFeatures{"mtx", read_matrix_market_features, is_matrix_market, {".mtx"}};

}  // namespace krein::io
