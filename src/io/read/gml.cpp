// GML (Himsolt 1996): keys, each with a word, a string, or a list of more keys in brackets.
#include <array>

#include "io/read/document.hpp"
#include "io/read/formats.hpp"

namespace krein::io {
namespace {

/// Takes a bracket, a word, or a string with its quotes; nothing at the end.
std::string_view take_token(std::string_view& text) {
  for (;; take_line(text)) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    if (!text.starts_with('#')) break;
  }
  const size_t end = text.starts_with('"') ? std::min(text.find('"', 1), text.size() - 1) + 1
                                           : std::max<size_t>(text.find_first_of(" \t\r\n[]\""), 1);
  const std::string_view token = text.substr(0, end);
  text.remove_prefix(token.size());
  return token;
}

using Attributes = std::map<std::string_view, std::string>;

void add_element(std::string_view kind, const Attributes& attributes, Index offset, bool directed, Document& document) {
  const auto required = [&](std::string_view key) -> const std::string& {
    if (!attributes.contains(key)) document.refuse(offset, fmt::format("the {} has no {}", kind, key));
    return attributes.at(key);
  };
  if (kind == "node") {
    document.add_node(required("id"));
    for (const auto& [key, value] : attributes) {
      if (key != "id") document.describe_node(required("id"), key, value);
    }
  } else if (kind == "edge") {
    const std::string& source = required("source");
    const Index edge = document.add_edge(source, required("target"), directed);
    for (const auto& [key, value] : attributes) document.describe_edge(edge, key, value);
  }
}

/// Calls `visit(depth, key, value)` for each key, and with the value `]` where its list ends.
template <class Visit>
void for_each_key(const Document& document, const Visit& visit) {
  std::string_view text = document.text();
  const size_t size = text.size();
  std::vector<std::string_view> open;
  for (std::string_view key = take_token(text); !key.empty(); key = take_token(text)) {
    const auto offset = static_cast<Index>(size - text.size());
    if (key == "]" && !open.empty()) {
      visit(open.size() - 1, open.back(), key, offset);
      open.pop_back();
      continue;
    }
    const std::string_view value = take_token(text);
    if (key.find_first_of("[]\"") != kNotFound || value.empty() || value == "]")
      document.refuse(offset, fmt::format("not valid GML near {}, expected a key and its value", quote(key)));
    visit(open.size(), key, value, offset);
    if (value == "[") open.push_back(key);
  }
  if (!open.empty()) fail("{} is not valid GML, or cut short: a bracket is not closed", document.name());
}

bool is_gml(const Input& input) {
  std::string_view text = input.head();
  std::string_view key = take_token(text);
  for (; key == "Creator" || key == "Version"; key = take_token(text)) take_token(text);
  return key == "graph" && take_token(text) == "[";
}

void read_gml(EdgeFile& file) {
  require_text(file.input);
  read_document(file, "GML", [](Document& document) {
    document.prefers_labels = true;
    // The direction may be stated anywhere.
    bool directed = false;
    int graphs = 0;
    for_each_key(document, [&](size_t depth, std::string_view key, std::string_view value, Index /*offset*/) {
      graphs += depth == 0 && key == "graph" && value == "[" ? 1 : 0;
      directed = directed || (depth == 1 && key == "directed" && value == "1");
    });
    if (graphs != 1) fail("{} has {} lists named graph, expected one", document.name(), graphs);
    Attributes attributes;
    for_each_key(document, [&](size_t depth, std::string_view key, std::string_view value, Index offset) {
      if (depth == 1 && value == "]") add_element(key, std::exchange(attributes, {}), offset, directed, document);
      if (depth != 2 || value == "[" || value == "]") return;
      attributes[key] = value[0] == '"' ? without_entities(value.substr(1, value.size() - 2))
                                        : std::string(without_constructor(value));
    });
  });
}

}  // namespace

extern const EdgeFormat kGml{"gml", read_gml, is_gml, {".gml"}, kAttributeSettings};

}  // namespace krein::io
