// Edges as delimited text: a row for each edge, or for each node and its neighbours.
#include <algorithm>
#include <charconv>

#include "io/read/formats.hpp"

namespace krein::io {
namespace {

/// Reads the id at the start of `text` if it is a plain integer. Returns its end, or null.
inline const char* plain_integer(const char* text, const char* end, std::uint64_t& value) {
  const char* after = std::from_chars(text, end, value).ptr;
  const auto digits = static_cast<size_t>(after - text);
  return digits == 0 || digits > IdBatch::kMaxDigits || after == end || (digits > 1 && *text == '0') ? nullptr : after;
}

/// Rows of just two plain integers are the bulk of all large files. This takes them until it meets any other line.
void read_plain_pairs(const EdgeFile& file, char delimiter, Row& row, EdgeBatch& batch) {
  for (;;) {
    const std::string_view text = row.ahead();
    const char* const end = text.data() + text.size();
    std::uint64_t source = 0;
    std::uint64_t target = 0;
    const char* at = plain_integer(text.data(), end, source);
    if (at == nullptr || *at != delimiter) return;
    at = plain_integer(at + 1, end, target);
    if (at != nullptr && *at == '\r' && at + 1 != end) ++at;
    if (at == nullptr || *at != '\n') return;
    file.add_edge(batch, source, target);
    row.pass_line(at + 1 - text.data());
  }
}

/// The weight among NetworkX's attributes, which blanks have cut into fields.
std::string_view attribute_weight(const Row& row) {
  if (row.size() < 3 || !row[2].starts_with('{') || !row[row.size() - 1].ends_with('}')) {
    row.refuse("expected two ids and attributes in braces, as in the other rows");
  }
  for (Index i = 2; i + 1 < row.size(); ++i) {
    if (row[i] == "'weight':" || row[i] == "{'weight':") return row[i + 1].substr(0, row[i + 1].size() - 1);
  }
  return "1";
}

TableKind kind_of_edges(const DataSettings& data, bool ragged) {
  return {data.header, data.delimiter, data.columns, true, ragged};
}

bool has_networkx_attributes(const Input& input) {
  std::string_view head = input.head();
  head = trimmed(head.substr(0, head.find('\n')));
  return head.ends_with(" {}") || (head.ends_with('}') && head.find(" {'") != std::string_view::npos);
}

TableKind kind_of_edge_table(const Input& input, const DataSettings& data) {
  TableKind kind = kind_of_edges(data, has_networkx_attributes(input));
  if (kind.ragged) {
    kind.header = false;
    kind.delimiter = "space";
  }
  return kind;
}

}  // namespace

EdgeTable::EdgeTable(const Input& input, const DataSettings& data)
    : Table(input, data, kind_of_edge_table(input, data)), has_attributes(has_networkx_attributes(input)) {
  if (has_attributes) {
    if (std::ranges::any_of(sample, [](const Cells& row) { return row.size() < 3; })) {
      fail("{}: only some rows have attributes in braces", input.name());
    }
    return;
  }
  dialect.ragged_advice =
      "; for a list of each node's neighbours, set data.format=adjacency; if the columns are cut wrongly, set "
      "data.delimiter";
  dialect.width = std::max<Index>(dialect.width, 2);
  const bool unweighted = data.weighted.is_set() && !*data.weighted;
  if (!data.time.empty()) time = select("data.time", data.time).front();
  if (!data.columns.empty()) {
    const std::vector<Index> columns = select("data.columns", data.columns);
    if (columns.size() < 2 || columns.size() > 3) {
      fail("data.columns is {}, expected a source, a target and perhaps a weight", quote(data.columns));
    }
    source = columns[0];
    target = columns[1];
    if (columns.size() == 3) weight = columns[2];
  } else {
    const bool named = find(Usual::kSource) && find(Usual::kTarget);
    const Index first = dialect.width > 2 && !names.empty() && names[0].empty() ? 1 : 0;  // a data frame's index
    source = named ? *find(Usual::kSource) : first;
    target = named ? *find(Usual::kTarget) : first + 1;
    weight = find(Usual::kWeight);
    if (weight == source || weight == target) weight.reset();
    const bool third = dialect.width == first + 3 && std::max(source, target) == first + 1;
    if (!weight && third && time != first + 2) weight = first + 2;
    const bool clear = time || (named ? weight || dialect.width == first + 2 : dialect.width <= first + 3);
    if (!clear && !(unweighted && (named || !names.empty()))) {
      fail("{} has {}; name the source, the target and any weight, as in data.columns={},{}{}", input.name(),
           describe_columns(), source + 1, target + 1, names.empty() ? dialect.ragged_advice : "");
    }
  }
  if (unweighted) weight.reset();
  if (!weight && data.weighted.is_set() && !unweighted) {
    fail("data.weighted is true, but {} has no column of weights; name it in data.columns", input.name());
  }
}

void read_edge_table(EdgeFile& file) {
  const EdgeTable table(file.input, file.data);
  file.description =
      fmt::format("{}; {} to {}", table.describe(), table.describe(table.source), table.describe(table.target));
  if (table.weight) file.description += ", weights in " + table.describe(*table.weight);
  file.timed = table.time.has_value();
  const bool plain = table.dialect.width == 2 && table.source == 0;
  file.read_text([&](const Block& block, EdgeBatch& batch) {
    for (Row row(block, table.dialect); row.next();) {
      if (table.has_attributes) {
        const std::string_view weight = attribute_weight(row);
        if (!file.ignores_weights()) batch.weights.push_back(file.weight(row, weight));
      }
      file.add_edge(batch, row.id(table.source), row.id(table.target));
      if (table.weight) batch.weights.push_back(file.weight(row, row[*table.weight]));
      if (table.time) batch.times.push_back(row.time(row[*table.time]));
      if (plain && !table.weight && !table.time) read_plain_pairs(file, table.dialect.delimiter, row, batch);
    }
  });
}

void read_adjacency_list(EdgeFile& file) {
  const Table table(file.input, file.data, kind_of_edges(file.data, true));
  file.description = "adjacency lists, " + table.describe();
  file.read_text([&](const Block& block, EdgeBatch& batch) {
    for (Row row(block, table.dialect); row.next();) {
      const std::string_view source = row.id(0);
      if (source.ends_with(':')) row.refuse("{} ends with a colon, expected ids between blanks", quote(source));
      if (row.size() == 1) batch.nodes.add(source, Side::kSource);
      for (Index i = 1; i < row.size() && row[i] != "#"; ++i) file.add_edge(batch, source, row.id(i));
    }
  });
}

}  // namespace krein::io
