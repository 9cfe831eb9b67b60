// Each node with its neighbours: in one row, or in the rows below it.
#include "io/read/document.hpp"
#include "io/read/formats.hpp"

namespace krein::io {
namespace {

/// Reads rows of a node, `skipped` other fields, and its neighbours.
void read_rows(EdgeFile& file, const TextTable& table, Index skipped) {
  file.read_text([&](const TextBlock& block, EdgeBatch& batch) {
    for (RowCursor row(block, table.dialect); row.next();) {
      const std::string source(row.id(0));
      if (source.ends_with(':')) row.refuse("{} ends with a colon, expected ids between blanks", quote(source));
      if (row.size() <= 1 + skipped) batch.nodes.add(source, GraphSide::kSource);
      for (Index i = 1 + skipped; i < row.size() && row[i] != "#"; ++i) {
        if (row[i].starts_with('{')) row.refuse("found the attributes {}, expected an id", quote(row[i]));
        file.add_edge<std::string_view>(batch, source, row.id(i));
        if (file.has_relations) batch.relations.add(row.id(1));
      }
    }
  });
}

/// A line's id, and the count or dictionary after the delimiter that follows it.
std::pair<std::string_view, std::string_view> cut_before(std::string_view line, size_t at) {
  if (at == 0 || at >= line.size()) return {};
  return {trimmed(line.substr(0, at - 1)), line.substr(at)};
}

std::pair<std::string_view, std::string_view> node_and_count(std::string_view line) {
  return cut_before(line, line.find_last_not_of("0123456789") + 1);
}

bool is_adjacency_list(const Input& input) {
  std::string_view head = input.head();
  return take_line(head).starts_with('#') && take_line(head).starts_with("# GMT ");
}

void read_adjacency_list(EdgeFile& file) {
  const TextTable table(file.input, file.data, {file.data.header, file.data.delimiter, "", true, true});
  file.description = "adjacency lists, " + table.describe();
  read_rows(file, table, 0);
}

/// Cytoscape's rule: if the file has a tab, blanks are part of names.
void read_sif(EdgeFile& file) {
  TableKind kind{file.data.header, file.data.delimiter, "", true, true};
  kind.header.otherwise(false);
  kind.delimiter.otherwise(file.input.head().find('\t') != kNotFound ? "tab" : "space");
  file.has_relations = file.needs_relations();
  if (file.has_relations && !file.is_secondary && !file.data.relation.is("2"))
    fail("data.relation is {}, but SIF has its relations in column 2", quote(*file.data.relation));
  file.description = file.has_relations ? "SIF" : "SIF; data.relation=2 reads its relations";
  read_rows(file, TextTable(file.input, file.data, kind), 1);
}

bool is_multiline_adjacency_list(const Input& input) {
  std::string_view count;
  for (std::string_view head = input.head(); !head.empty();) {
    const std::string_view line = trimmed(take_line(head));
    if (line.empty() || line.starts_with('#')) continue;
    if (!count.empty() && count != "0") return line.ends_with('}') && line.find('{') != kNotFound;
    count = node_and_count(line).second;
    if (count.empty()) break;
  }
  return false;
}

void read_multiline_adjacency_list(EdgeFile& file) {
  read_document(file, "multi-line adjacency lists", [](Document& document) {
    std::string_view source;
    Index awaited = 0;
    while (const std::optional<std::string_view> line = document.next_line()) {
      if (line->starts_with('#')) continue;
      const auto [id, rest] = awaited == 0 ? node_and_count(*line) : cut_before(*line, line->find('{'));
      if (id.empty())
        document.refuse(awaited == 0 ? "expected a node and its degree"
                                     : "expected a neighbour and its attributes in braces");
      if (awaited == 0) {
        document.add_node(source = id);
        awaited = to_whole_number(rest).value_or(kMaxNodes);
        continue;
      }
      --awaited;
      const Index edge = document.add_edge(source, id, false);
      for_each_item(rest,
                    [&](std::string_view key, std::string_view value) { document.describe_edge(edge, key, value); });
    }
    if (awaited > 0) fail("{} is cut short in the neighbours of {}", document.name(), quote(source));
  });
}

/// igraph's LGL: `# node`, and then a row for each neighbour, with or without a weight.
void read_lgl(EdgeFile& file) {
  read_document(file, "LGL", [](Document& document) {
    std::string_view source;
    Fields words;
    while (const std::optional<std::string_view> line = document.next_line()) {
      words.split(line->substr(line->starts_with('#') ? 1 : 0), kBlanks, Grouping::kNone);
      if (words.size() == 0) continue;
      if (line->starts_with('#')) {
        document.add_node(source = words[0]);
        continue;
      }
      if (source.empty() || words.size() > 2) document.refuse("expected `# node`, or a neighbour and its weight");
      const Index edge = document.add_edge(source, words[0], false);
      if (words.size() == 2) document.describe_edge(edge, "weight", words[1]);
    }
  });
}

/// Every marked line is one word, the first line is one, and a node that is marked is some other node's neighbour.
bool is_lgl(const Input& input) {
  std::vector<std::string_view> marked;
  std::vector<std::string_view> neighbours;
  Fields words;
  for (const NumberedLine& line : first_lines(input, false)) {
    words.split(line.text, kBlanks, Grouping::kNone);
    if (words.size() > 2 || (words[0] == "#" ? words.size() != 2 : marked.empty())) return false;
    if (words[0] != "#" && words[0] == marked.back()) return false;
    words[0] == "#" ? marked.push_back(words[1]) : neighbours.push_back(words[0]);
  }
  return marked.size() > 1 && std::ranges::find_first_of(marked, neighbours) != marked.end();
}

}  // namespace

extern const EdgeFormat kAdjacencyLists{
    "adjacency", read_adjacency_list, is_adjacency_list, {".adjlist", ".adj"}, kRowSettings};
extern const EdgeFormat kSif{"sif", read_sif, nullptr, {".sif"}, kRowSettings};
extern const EdgeFormat kMultilineLists{
    "multiline", read_multiline_adjacency_list, is_multiline_adjacency_list, {}, "data.weight data.time "};
extern const EdgeFormat kLgl{"lgl", read_lgl, is_lgl, {".lgl"}};

}  // namespace krein::io
