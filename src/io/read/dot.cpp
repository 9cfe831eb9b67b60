// Graphviz's DOT, by recursive descent over the grammar of its manual.
#include <algorithm>
#include <cctype>
#include <set>
#include <tuple>

#include "io/read/document.hpp"
#include "io/read/formats.hpp"

namespace krein::io {
namespace {

constexpr int kMaxNesting = 64;

/// One token of lookahead.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : text_(text) { advance(); }

  Index offset() const { return static_cast<Index>(start_); }
  const std::string& text() const { return token_; }
  bool at_id() const { return is_id_; }
  bool at_end() const { return start_ == text_.size(); }

  /// Whether this is the punctuation, or in any case the keyword.
  bool at(std::string_view word) const {
    return !is_quoted_ && token_.size() == word.size() && lower_case(token_) == word;
  }
  bool take(std::string_view word) { return at(word) && (advance(), true); }

  void advance() {
    start_ = at_ = past_comments(at_);
    token_.clear();
    const std::string_view rest = text_.substr(at_);
    is_quoted_ = rest.starts_with('"') || rest.starts_with('<');
    const bool is_link = rest.starts_with("--") || rest.starts_with("->");
    is_id_ = is_quoted_ || (!rest.empty() && !is_link && (in_word(rest[0]) || rest[0] == '-'));
    if (rest.starts_with('"')) return read_string();
    size_t size = is_link ? 2 : 1;
    if (rest.starts_with('<')) {
      for (int open = 1; open > 0 && size < rest.size(); ++size)
        open += int{rest[size] == '<'} - int{rest[size] == '>'};
    } else if (is_id_) {
      // Graphviz would cut 1e-05 in two, but those who write it mean one number.
      const auto is_exponent = [&] {
        return (rest[size] == '-' || rest[size] == '+') && is_digits(rest.substr(size + 1, 1)) &&
               to_number(rest.substr(0, size + 2));
      };
      while (size < rest.size() && (in_word(rest[size]) || is_exponent())) ++size;
    }
    token_ = rest.substr(0, size);
    at_ += token_.size();
  }

 private:
  static bool in_word(unsigned char byte) {
    return std::isalnum(byte) != 0 || byte == '_' || byte == '.' || byte > 0x7F;
  }

  size_t past_comments(size_t at) const {
    for (;;) {
      at = std::min(text_.find_first_not_of(" \t\r\n", at), text_.size());
      const std::string_view rest = text_.substr(at);
      const bool block = rest.starts_with("/*");
      if (!block && !rest.starts_with("//") && !rest.starts_with('#')) return at;
      const std::string_view close = block ? "*/" : "\n";
      at = std::min(text_.find(close, at + (block ? 2 : 1)), text_.size()) + close.size();
    }
  }

  /// A backslash escapes a quote or a line break, and `+` joins strings.
  void read_string() {
    while (text_.substr(at_).starts_with('"')) {
      for (++at_; at_ < text_.size() && text_[at_] != '"'; ++at_) {
        const bool escapes = text_[at_] == '\\' && at_ + 1 < text_.size();
        if (escapes && text_[++at_] != '"' && text_[at_] != '\n') token_ += '\\';
        if (!escapes || text_[at_] != '\n') token_ += text_[at_];
      }
      at_ = past_comments(at_ + 1);
      if (!text_.substr(at_).starts_with('+')) return;
      at_ = past_comments(at_ + 1);
    }
  }

  std::string_view text_;
  size_t start_ = 0;
  size_t at_ = 0;
  std::string token_;
  bool is_id_ = false;
  bool is_quoted_ = false;
};

struct Opening {
  bool strict;
  bool directed;
};

/// Takes all up to the first brace, if the text opens as DOT does.
std::optional<Opening> take_opening(Tokens& tokens) {
  const Opening opening{tokens.take("strict"), tokens.take("digraph")};
  if (!opening.directed && !tokens.take("graph")) return std::nullopt;
  if (tokens.at_id()) tokens.advance();
  return tokens.at("{") ? std::optional(opening) : std::nullopt;
}

class DotParser {
 public:
  explicit DotParser(Document& document) : tokens_(document.text()), document_(document) {}

  void read() {
    const std::optional<Opening> opening = take_opening(tokens_);
    if (!opening) fail("{} is not DOT: expected it to start with `graph {{` or `digraph {{`", document_.name());
    opening_ = *opening;
    block({}, 0);
    tokens_.take(";");
    if (!tokens_.at_end()) refuse("the end, after one graph");
  }

 private:
  using Attributes = std::map<std::string, std::string>;
  using Members = std::set<std::string>;

  [[noreturn]] void refuse(std::string_view expected) const {
    document_.refuse(tokens_.offset(),
                     fmt::format("not valid DOT: found {}, expected {}", quote(tokens_.text()), expected));
  }

  std::string id() {
    if (!tokens_.at_id()) refuse("an id");
    std::string text = tokens_.text();
    tokens_.advance();
    return text;
  }

  /// Adds any lists of attributes that come next.
  Attributes attributes(Attributes all) {
    while (tokens_.take("[")) {
      while (!tokens_.take("]")) {
        const std::string key = id();
        all[key] = tokens_.take("=") ? id() : "true";
        if (!tokens_.take(",")) tokens_.take(";");
      }
    }
    return all;
  }

  // NOLINTBEGIN(misc-no-recursion): as deep as `kMaxNesting`
  /// `defaults` are those of edges. Returns the nodes that a subgraph names.
  Members block(Attributes defaults, int depth) {
    if (depth >= kMaxNesting)
      document_.refuse(tokens_.offset(), fmt::format("subgraphs are nested deeper than the limit of {}", kMaxNesting));
    if (!tokens_.take("{")) refuse("a brace");
    Members members;
    while (!tokens_.take("}")) {
      if (tokens_.take("edge")) {
        defaults = attributes(std::move(defaults));
      } else if (tokens_.take("node") || tokens_.take("graph")) {
        attributes({});
      } else if (!tokens_.take(";")) {
        for (Members& named : statement(defaults, depth)) {
          if (depth > 0) members.merge(named);
        }
      }
    }
    return members;
  }

  /// Nodes between commas, or a subgraph; none for an attribute of the graph.
  Members operand(const Attributes& defaults, int depth) {
    if (tokens_.take("subgraph") && tokens_.at_id()) {
      Members& known = subgraphs_[id()];
      if (tokens_.at("{")) known.merge(block(defaults, depth + 1));
      return known;
    }
    if (tokens_.at("{")) return block(defaults, depth + 1);
    Members nodes;
    for (bool more = true; more; more = tokens_.take(",")) {
      const std::string node = id();
      if (tokens_.take("=")) return id(), nodes;
      while (tokens_.take(":")) id();  // a port
      document_.add_node(node);
      nodes.insert(node);
    }
    return nodes;
  }

  std::vector<Members> statement(const Attributes& defaults, int depth) {
    std::vector<Members> chain{operand(defaults, depth)};
    while (tokens_.take(opening_.directed ? "->" : "--")) chain.push_back(operand(defaults, depth));
    const Attributes own = attributes({});
    for (const std::string& node : chain.size() == 1 ? chain[0] : Members()) {
      for (const auto& [key, value] : own) document_.describe_node(node, key, value);
    }
    for (size_t i = 1; i < chain.size(); ++i) {
      for (const std::string& source : chain[i - 1]) {
        for (const std::string& target : chain[i]) link(source, target, defaults, own);
      }
    }
    return chain;
  }
  // NOLINTEND(misc-no-recursion)

  /// In a strict graph a repeat is the same edge, whose attributes it updates.
  void link(const std::string& source, const std::string& target, const Attributes& defaults, const Attributes& own) {
    const auto ends = opening_.directed || source < target ? std::tie(source, target) : std::tie(target, source);
    Index fresh = -1;
    Index& edge = opening_.strict ? edges_.try_emplace(ends, -1).first->second : fresh;
    if (edge < 0) {
      edge = document_.add_edge(source, target, opening_.directed);
      for (const auto& [key, value] : defaults) document_.describe_edge(edge, key, value);
    }
    for (const auto& [key, value] : own) document_.describe_edge(edge, key, value);
  }

  Tokens tokens_;
  Document& document_;
  Opening opening_{};
  std::map<std::string, Members> subgraphs_;
  std::map<std::tuple<std::string, std::string>, Index> edges_;
};

bool is_dot(const Input& input) {
  Tokens tokens(input.head());
  return take_opening(tokens).has_value();
}

void read_dot(EdgeFile& file) {
  require_text(file.input);
  read_document(file, "DOT", [](Document& document) { DotParser(document).read(); });
}

}  // namespace

extern const EdgeFormat kDot{"dot", read_dot, is_dot, {".dot", ".gv"}, kAttributeSettings};

}  // namespace krein::io
