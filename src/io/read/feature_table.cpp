// Features as delimited text: CSV, LINQS .content, GloVe and word2vec text, and rows of `id index:value`.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "io/read/feature_columns.hpp"
#include "io/read/formats.hpp"

namespace krein::io {
namespace {

/// word2vec text starts with its numbers of rows and of features. Returns the first.
std::optional<Index> take_word2vec_sizes(TextTable& table) {
  if (!table.names.empty() || table.sample.size() < 2 || table.sample[0].size() != 2) return std::nullopt;
  const std::optional<Index> rows = to_whole_number(table.sample[0][0]);
  const std::optional<Index> dim = to_whole_number(table.sample[0][1]);
  if (!rows || dim != std::ssize(table.sample[1]) - 1) return std::nullopt;
  if (*dim == 1 && (table.dialect.delimiter != kBlanks || to_number(table.sample[1][0]))) return std::nullopt;
  table.skip_first_row();
  table.dialect.width = *dim + 1;
  return rows;
}

/// Words may hold quotes. Only a writer that quotes every id, as R does, means them as in CSV.
bool has_literal_words(const TextTable& table) {
  return table.dialect.delimiter == kBlanks && table.names.empty() &&
         !std::ranges::all_of(table.sample_lines, [](const NumberedLine& line) { return line.text.starts_with('"'); });
}

/// Offers to leave out the columns that have no numbers at all.
void refuse_words(const TextTable& table, const std::vector<Index>& columns) {
  std::vector<Index> kept;
  std::optional<Index> wordy;
  for (const Index column : columns) {
    const auto has_word = [&](const Cells& row) {
      return column < std::ssize(row) && !is_numeric(row[column]) && !is_no_number(row[column]) &&
             !to_truth(row[column]);
    };
    std::ranges::all_of(table.sample, has_word) && !table.sample.empty() ? void(wordy = column)
                                                                         : kept.push_back(column + 1);
  }
  if (!wordy || kept.empty()) return;
  table.ask(
      fmt::format("{} has words, but features are numbers", table.describe(*wordy)),
      {{fmt::format("data.feature_columns={}", fmt::join(kept, ",")), "only the columns of numbers are features"}});
}

/// Takes the next line if it is just a word and its numbers, without first cutting it into fields.
bool read_plain_row(RowCursor& row, const Dialect& dialect, FeatureBlock& out) {
  const char delimiter = dialect.delimiter;
  const std::string_view text = row.ahead().substr(0, kMaxLineBytes);
  if (!dialect.header.empty() && text.starts_with(dialect.header)) return false;
  if (text.empty() || std::isalnum(static_cast<unsigned char>(text[0])) == 0) return false;
  const char* const end = text.end();
  const char* at =
      std::find_if(text.begin(), end, [&](char byte) { return (byte & 0xFF) <= ' ' || byte == delimiter; });
  const std::string_view id(text.begin(), at);
  if (std::ssize(out.places) == out.rows.dense.rows) return false;
  for (float& value : out.rows.dense.row(std::ssize(out.places))) {
    if (at == end || *at != delimiter) return false;
    double number = 0;
    const auto [after, error] = std::from_chars(at + 1, end, number);
    value = static_cast<float>(number);
    if (error != std::errc() || !std::isfinite(value)) return false;
    at = after;
  }
  if (at != end && (*at == ' ' || *at == '\r')) ++at;
  if (at == end || *at != '\n') return false;
  out.ids.push_back(id);
  row.pass_line(at + 1 - text.begin());
  return true;
}

bool is_index_and_value(std::string_view word) {
  const size_t colon = word.find(':');
  return colon != kNotFound && is_digits(word.substr(0, colon)) && word.rfind(':') == colon;
}

/// Sorts the entries of a row, and adds those that are not zero.
void add_sparse_row(const RowCursor& row, std::vector<std::pair<Node, float>>& entries, Features& features) {
  if (!std::ranges::is_sorted(entries)) std::ranges::sort(entries);
  for (size_t i = 0; i < entries.size(); ++i) {
    if (i > 0 && entries[i].first == entries[i - 1].first) row.refuse("the index {} is repeated", entries[i].first);
    if (entries[i].second != 0) features.sparse.add(entries[i].first, entries[i].second);
  }
  if (!entries.empty()) features.dim = std::max<Index>(features.dim, Index{entries.back().first} + 1);
  features.sparse.end_row();
  entries.clear();
}

void read_feature_table(FeatureFile& file) {
  const DataSettings& data = file.data;
  TextTable table(file.input, data, {.header = data.feature_header, .named_columns = data.feature_columns});
  const std::optional<Index> promised = take_word2vec_sizes(table);
  if (!promised) settle_numbered_header(table, data);
  const std::optional<Index> ids = promised ? 0 : choose_id_column(table, data);
  if (table.dialect.grouping == Grouping::kQuotes && (promised || has_literal_words(table)))
    table.dialect.grouping = Grouping::kNone;
  if (!ids && !data.na.is(false)) table.dialect.empty_rows = data.na.is(true) ? EmptyRows::kKeep : EmptyRows::kAsk;
  file.description = promised ? "word2vec text" : table.describe();
  if (ids && !promised) file.description += ", ids in " + table.describe(*ids);
  if (!ids) file.count_rows_from(0);
  if (table.dialect.marked == MarkedLines::kAmbiguous || promised) table.dialect.marked = MarkedLines::kRow;
  const std::vector<Index> columns = choose_features(table, file, ids);
  if (std::ssize(columns) > kMaxFeatures) fail("{} has more than {} features", file.input.name(), kMaxFeatures);

  refuse_words(table, columns);

  const bool plain = ids == 0 && std::ssize(columns) + 1 == table.dialect.width && data.feature_columns.empty() &&
                     table.dialect.has_plain_numbers() && !table.dialect.numeric_ids && std::ranges::is_sorted(columns);
  file.read_text([&](const TextBlock& block, FeatureBlock& out) {
    const Index width = std::ssize(columns);
    out.rows.dim = width;
    // Blank lines are no rows, and a row has a byte for each column at least.
    out.rows.dense.resize(
        std::min(count_lines(block.text), std::ssize(block.text) / std::max<Index>(table.dialect.width, 1)) + 1, width);
    for (RowCursor row(block, table.dialect); row.next();) {
      if (ids) out.ids.push_back(row.id(*ids));
      const std::span<float> values = out.rows.dense.row(std::ssize(out.places));
      for (Index i = 0; i < width; ++i) {
        const std::string_view cell = row[columns[i]];
        const bool is_missing = (cell.empty() || !is_digit(cell.back())) && is_no_number(cell);
        values[i] =
            is_missing ? NAN : row.number(cell, "a feature", "; data.feature_columns selects the columns to keep");
      }
      out.places.push_back(row.place());
      while (plain && read_plain_row(row, table.dialect, out)) out.places.push_back(row.place());
    }
    out.rows.dense.resize(std::ssize(out.places), width);
    compact(out.rows);
  });

  const Index rows = file.count_rows();
  if (promised && rows != *promised)
    fail("{} has {} rows, but its first line says {}", file.input.name(), rows, *promised);
}

bool is_index_value_rows(const Input& input) {
  Fields words;
  std::string_view rest = input.head();
  while (!rest.empty()) {
    const std::string_view line = trimmed(take_line(rest));
    words.split(line.substr(0, line.find(" #")), kBlanks);
    if (words.size() > 1 && !is_marked(line)) return is_index_and_value(words[words.size() - 1]);
  }
  return false;
}

void read_index_value_rows(FeatureFile& file) {
  TableKind kind{.ragged = true};
  kind.header = false;
  kind.delimiter = "space";
  const TextTable table(file.input, file.data, kind);
  file.is_sparse = file.open_ended = true;
  const bool from_one = file.data.first_index.is_set() && *file.data.first_index == 1;
  const std::string_view what = from_one ? "with data.first_index=1, a feature's index" : "a feature's index";
  file.read_text([&](const TextBlock& block, FeatureBlock& out) {
    out.rows.is_sparse = true;
    std::vector<std::pair<Node, float>> entries;
    for (RowCursor row(block, table.dialect); row.next();) {
      out.ids.push_back(row.id(0));
      out.places.push_back(row.place());
      for (Index i = 1; i < row.size() && !row[i].starts_with('#'); ++i) {
        const size_t colon = row[i].find(':');
        if (colon == kNotFound) row.refuse("found {}, expected index:value", quote(row[i]));
        const Index index = row.whole_number(row[i].substr(0, colon), what, {from_one ? 1 : 0, kMaxFeatures});
        entries.emplace_back(index, row.number(row[i].substr(colon + 1), "a feature"));
      }
      add_sparse_row(row, entries, out.rows);
    }
  });

  const auto has_zero = [](const FeatureBlock& block) { return std::ranges::count(block.rows.sparse.columns, 0U) > 0; };
  file.data.first_index.otherwise(file.input.comm().any(std::ranges::any_of(file.blocks, has_zero)) ? 0 : 1);
  const auto first = static_cast<Node>(*file.data.first_index);
  for (FeatureBlock& block : file.blocks) {
    for (Node& column : block.rows.sparse.columns) column -= first;
    block.rows.dim = std::max<Index>(block.rows.dim - first, 0);
  }
  file.description = fmt::format("id index:value, indices from {}", first);
}

}  // namespace

extern const FeatureFormat kFeatureTable{
    "table", read_feature_table, nullptr, {}, "data.feature_ids data.feature_header "};
extern const FeatureFormat kIndexValueRows{"sparse", read_index_value_rows, is_index_value_rows, {".svm", ".libsvm"}};

}  // namespace krein::io
