// Graphviz's DOT, through Boost.Graph.
#include <algorithm>
#include <array>
#include <boost/graph/graphviz.hpp>
#include <cctype>

#include "io/read/formats.hpp"

namespace krein::io {
namespace {

constexpr int kMaxNesting = 64;  ///< Boost's parser recurses

/// The position after the blanks and comments at `at`.
size_t past_comments(std::string_view text, size_t at) {
  for (;;) {
    at = std::min(text.find_first_not_of(" \t\r\n", at), text.size());
    const std::string_view rest = text.substr(at);
    const bool block = rest.starts_with("/*");
    if (!block && !rest.starts_with("//") && !rest.starts_with('#')) return at;
    const std::string_view close = block ? "*/" : "\n";
    at = std::min(text.find(close, at + (block ? 2 : 1)), text.size()) + close.size();
  }
}

/// `graph` or `digraph`, in lower case, if the text opens as DOT does.
std::string keyword_of(std::string_view text) {
  size_t at = past_comments(text, 0);
  const auto next_word = [&] {
    const size_t begin = at;
    const size_t end = std::min(text.find_first_of(" \t\r\n{\"/", at), text.size());
    at = past_comments(text, end);
    return lower_case(text.substr(begin, end - begin));
  };
  std::string word = next_word();
  if (word == "strict") word = next_word();
  if (text.substr(at).starts_with('"')) {
    at = past_comments(text, std::min(text.find('"', at + 1), text.size()) + 1);
  } else {
    next_word();
  }
  return (word == "graph" || word == "digraph") && text.substr(at).starts_with('{') ? word : "";
}

bool is_beyond_ascii(unsigned char byte) { return byte > 0x7F; }
bool in_word(unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_' || is_beyond_ascii(byte); }

/// The end of the word, the quoted or HTML string, or the single character at `at`.
size_t token_end(std::string_view text, size_t at) {
  if (text[at] == '"') {
    for (++at; at < text.size() && text[at] != '"';) at += text[at] == '\\' ? 2 : 1;
  } else if (text[at] == '<') {
    for (int open = 1; open > 0 && ++at < text.size();) open += int{text[at] == '<'} - int{text[at] == '>'};
  } else {
    while (at + 1 < text.size() && in_word(text[at]) && in_word(text[at + 1])) ++at;
  }
  return std::min(at + 1, text.size());
}

/// Boost refuses three things that DOT allows, so each is spelled another way: `a -> {b c}` gets the keyword
/// `subgraph`, a word beyond ASCII gets quotes, and an HTML label, which is not used, is emptied.
std::string respelled(std::string_view text, std::string_view name) {
  std::string result;
  int depth = 0;
  std::array<std::string, 2> before;  // the last two tokens, the later one first
  size_t copied = 0;
  for (size_t at = past_comments(text, 0); at < text.size(); at = past_comments(text, copied)) {
    const std::string_view token = text.substr(at, token_end(text, at) - at);
    result += text.substr(copied, at - copied);
    copied = at + token.size();
    const bool has_keyword = before[0] == "subgraph" || (before[1] == "subgraph" && before[0] != "{");
    if (token == "{" && depth > 0 && !has_keyword) result += " subgraph ";
    if (token[0] == '<' && before[0] == "=") {
      result += "\"\"";
    } else if (in_word(token[0]) && std::ranges::any_of(token, is_beyond_ascii)) {
      result += fmt::format("\"{}\"", token);
    } else {
      result += token;
    }
    before = {lower_case(token), before[0]};
    depth = std::max(depth + int{token == "{"} - int{token == "}"}, 0);
    if (depth > kMaxNesting) {
      fail("{}:{}: subgraphs are nested deeper than the limit of {}", name, count_lines(text.substr(0, at)) + 1,
           kMaxNesting);
    }
  }
  return result + '\n';
}

/// What Boost's parser reports to: each edge, and then that edge's attributes.
class Collector : public boost::detail::graph::mutate_graph {
 public:
  using Edge = boost::detail::graph::edge_t;

  Collector(const EdgeFile& file, EdgeBatch& batch) : file_(file), batch_(batch) {}

  bool is_directed() const override { return file_.says_directed; }
  void do_add_vertex(const std::string& id) override {
    if (id.empty()) fail("{}: a node's id is empty", file_.input.name());
    if (!file_.bipartite) batch_.nodes.add(id, Side::kSource);
  }
  void do_add_edge(const Edge& /*edge*/, const std::string& source, const std::string& target) override {
    file_.add_edge<std::string_view>(batch_, source, target);
    source_ = source;
    target_ = target;
  }
  void set_edge_property(const std::string& key, const Edge& /*edge*/, const std::string& value) override {
    if (lower_case(key) != "weight" || file_.ignores_weights()) return;
    batch_.weights.resize(batch_.ends.size() / 2, 1.0F);
    batch_.weights.back() = file_.weight(source_, target_, value);
  }
  void set_node_property(const std::string& /*key*/, const std::string& /*id*/, const std::string& /*value*/) override {
  }
  void set_graph_property(const std::string& /*key*/, const std::string& /*value*/) override {}
  void finish_building_graph() override {
    if (!batch_.weights.empty()) batch_.weights.resize(batch_.ends.size() / 2, 1.0F);
  }

 private:
  const EdgeFile& file_;
  EdgeBatch& batch_;
  std::string source_;
  std::string target_;
};

}  // namespace

bool is_dot(const Input& input) { return !keyword_of(input.head()).empty(); }

void read_dot(EdgeFile& file) {
  require_text(file.input);
  file.description = "DOT";
  file.read_whole([&](const std::string& text, EdgeBatch& batch) {
    const std::string& name = file.input.name();
    const std::string keyword = keyword_of(text);
    if (keyword.empty()) fail("{} is not DOT: expected it to start with `graph {{` or `digraph {{`", name);
    if (text.find('\0') != std::string::npos) fail("{} holds a zero byte, expected text", name);
    file.says_directed = keyword == "digraph";
    Collector collector(file, batch);
    try {
      boost::detail::graph::read_graphviz_new(respelled(text, name), &collector);
    } catch (const Error&) {
      throw;
    } catch (const std::exception& error) {
      fail("{} is not valid DOT: {}", name, quote(error.what()));
    }
  });
}

}  // namespace krein::io
