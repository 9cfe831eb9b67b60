// GraphML, through pugixml, which expands no entities beyond XML's own and does not recurse.
#include <pugixml.hpp>

#include "io/read/formats.hpp"

namespace krein::io {
namespace {

/// Visits nodes and edges at any depth, since a group of yEd holds a graph of its own.
class Walker : public pugi::xml_tree_walker {
 public:
  Walker(EdgeFile& file, EdgeBatch& batch, const pugi::xml_node& root, std::string_view text)
      : file_(file), batch_(batch), text_(text) {
    for (const pugi::xml_node& key : root.children("key")) {
      const std::string_view scope = key.attribute("for").as_string("all");
      const std::string name = lower_case(key.attribute("attr.name").as_string(key.attribute("id").value()));
      if (name != "weight" || (scope != "edge" && scope != "all") || file.ignores_weights()) continue;
      // NetworkX writes a key for whole weights, and another for the rest.
      weight_keys_.emplace_back(key.attribute("id").value());
      if (!key.child("default").empty()) default_weight_ = key.child_value("default");
    }
  }

  bool for_each(pugi::xml_node& element) override {
    const std::string_view kind = element.name();
    if (std::string_view(element.parent().name()) != "graph") return true;
    if (kind == "hyperedge") refuse(element, "a hyperedge cannot be read, only edges between two nodes");
    if (kind == "node" && !file_.bipartite) batch_.nodes.add(id(element, "id"), Side::kSource);
    if (kind == "edge") add_edge(element);
    return true;
  }

 private:
  void add_edge(const pugi::xml_node& edge) {
    const bool by_default = std::string_view(edge.parent().attribute("edgedefault").value()) == "directed";
    const bool directed = edge.attribute("directed").as_bool(by_default);
    if (batch_.ends.size() > 0 && directed != file_.says_directed && !file_.data.directed.is_set()) {
      refuse(edge, "the graph mixes directed and undirected edges; set data.directed to true or false for all");
    }
    file_.says_directed = directed;
    const std::string_view source = id(edge, "source");
    const std::string_view target = id(edge, "target");
    file_.add_edge(batch_, source, target);
    if (weight_keys_.empty()) return;
    std::string_view weight = default_weight_;
    for (const pugi::xml_node& data : edge.children("data")) {
      if (std::ranges::count(weight_keys_, data.attribute("key").value()) > 0) weight = data.child_value();
    }
    batch_.weights.push_back(file_.weight(source, target, weight));
  }

  std::string_view id(const pugi::xml_node& element, const char* attribute) const {
    const std::string_view text = element.attribute(attribute).value();
    if (text.empty()) refuse(element, fmt::format("the {} has no {}", element.name(), attribute));
    return text;
  }

  [[noreturn]] void refuse(const pugi::xml_node& element, std::string_view fault) const {
    fail("{}: {}", file_.input.where({0, count_lines(text_.substr(0, element.offset_debug())) + 1}), fault);
  }

  EdgeFile& file_;
  EdgeBatch& batch_;
  std::string_view text_;
  std::vector<std::string_view> weight_keys_;
  std::string_view default_weight_ = "1";
};

}  // namespace

bool is_graphml(const Input& input) {
  return trimmed(input.head()).starts_with('<') && input.head().find("<graphml") != std::string_view::npos;
}

void read_graphml(EdgeFile& file) {
  if (!trimmed(file.input.head()).starts_with('<')) require_text(file.input);
  file.description = "GraphML";
  file.read_whole([&](const std::string& text, EdgeBatch& batch) {
    pugi::xml_document document;
    const pugi::xml_parse_result parsed = document.load_buffer(text.data(), text.size());
    if (!parsed) {
      const Index line = count_lines(std::string_view(text).substr(0, parsed.offset)) + 1;
      fail("{}: not valid XML: {}", file.input.where({0, line}), parsed.description());
    }
    pugi::xml_node root = document.child("graphml");
    const auto graphs = root.children("graph");
    const auto count = std::distance(graphs.begin(), graphs.end());
    if (count != 1) fail("{} has {} <graph> elements in <graphml>, expected one", file.input.name(), count);
    Walker walker(file, batch, root, text);
    root.traverse(walker);
  });
}

}  // namespace krein::io
