// GraphML and GEXF, through pugixml, which expands no entities beyond XML's own and does not recurse.
#include <pugixml.hpp>

#include "io/read/document.hpp"
#include "io/read/formats.hpp"

namespace krein::io {
namespace {

using Element = pugi::xml_node;

/// Without the prefix of its namespace.
std::string_view kind_of(const Element& element) {
  const std::string_view name = element.name();
  return name.substr(name.find(':') + 1);
}

Element child_of(const Element& parent, std::string_view kind) {
  return parent.find_child([&](const Element& child) { return kind_of(child) == kind; });
}

bool has_root(const Input& input, std::string_view root) {
  const std::string_view head = trimmed(input.head());
  const auto has = [&](char before) { return head.find(fmt::format("{}{}", before, root)) != kNotFound; };
  return head.starts_with('<') && (has('<') || (has(':') && head.find("xmlns:") != kNotFound));
}

/// Visits elements at any depth, since a group holds a graph of its own.
class GraphXmlReader : public pugi::xml_tree_walker {
 public:
  explicit GraphXmlReader(Document& document) : document_(document) {}

  void read(std::string_view root_kind) {
    const std::string_view text = document_.text();
    pugi::xml_document xml;
    // UTF-16 is UTF-8 by now, whatever the declaration says.
    const pugi::xml_parse_result parsed = xml.load_buffer(text.data(), text.size());
    if (!parsed)
      document_.refuse(std::min(parsed.offset, std::ssize(text)),
                       fmt::format("not valid XML: {}", parsed.description()));
    Element root = child_of(xml, root_kind);
    const auto count =
        std::count_if(root.begin(), root.end(), [](const Element& child) { return kind_of(child) == "graph"; });
    if (count != 1) fail("{} has {} <graph> elements in <{}>, expected one", document_.name(), count, root_kind);
    root.traverse(*this);
  }

 protected:
  /// An attribute that nodes or edges may have.
  struct Key {
    std::string_view name;
    std::string_view fallback;
  };
  using Keys = std::map<std::string_view, Key>;

  std::string_view id(const Element& element, const char* attribute) const {
    const std::string_view text = element.attribute(attribute).value();
    if (text.empty())
      document_.refuse(element.offset_debug(), fmt::format("the {} has no {}", kind_of(element), attribute));
    return text;
  }

  Index add_edge(const Element& element, bool directed) {
    const std::string_view source = id(element, "source");
    const Index edge = document_.add_edge(source, id(element, "target"), directed);
    for (const auto& [id, key] : edge_keys_) {
      if (!key.fallback.empty()) document_.describe_edge(edge, key.name, key.fallback);
    }
    return edge;
  }

  /// A key that was not declared is named by its id.
  static std::string_view name_in(const Keys& keys, std::string_view id) {
    const auto found = keys.find(id);
    return found == keys.end() ? id : found->second.name;
  }

  Document& document_;
  Keys node_keys_;
  Keys edge_keys_;
};

class Graphml : public GraphXmlReader {
 public:
  using GraphXmlReader::GraphXmlReader;

  bool for_each(Element& element) override {
    const std::string_view kind = kind_of(element);
    if (kind == "key") declare(element);
    if (kind_of(element.parent()) != "graph") return true;
    if (kind == "hyperedge")
      document_.refuse(element.offset_debug(), "a hyperedge cannot be read, only edges between two nodes");
    if (kind == "node") {
      const std::string_view node = id(element, "id");
      document_.add_node(node);
      for (const Element& data : element)
        document_.describe_node(node, name_in(node_keys_, data.attribute("key").value()), data.child_value());
    } else if (kind == "edge") {
      const bool by_default = std::string_view(element.parent().attribute("edgedefault").value()) == "directed";
      const Index edge = add_edge(element, element.attribute("directed").as_bool(by_default));
      for (const Element& data : element)
        document_.describe_edge(edge, name_in(edge_keys_, data.attribute("key").value()), data.child_value());
    }
    return true;
  }

 private:
  void declare(const Element& element) {
    const std::string_view scope = element.attribute("for").as_string("all");
    const char* const id = element.attribute("id").value();
    const Key key{element.attribute("attr.name").as_string(id), child_of(element, "default").child_value()};
    // Some writers give a key the wrong scope, which the data that use it put right.
    node_keys_.emplace(id, key);
    edge_keys_.emplace(id, Key{key.name});
    if (scope == "node") node_keys_[id] = key;
    if (scope == "edge" || scope == "all") edge_keys_[id] = key;
  }
};

class Gexf : public GraphXmlReader {
 public:
  using GraphXmlReader::GraphXmlReader;

  bool for_each(Element& element) override {
    const std::string_view kind = kind_of(element);
    const Element values = child_of(element, "attvalues");
    if (kind == "graph") default_type_ = element.attribute("defaultedgetype").value();
    if (kind == "attribute") {
      Keys& keys = std::string_view(element.parent().attribute("class").value()) == "edge" ? edge_keys_ : node_keys_;
      keys[element.attribute("id").value()] = {element.attribute("title").value(),
                                               child_of(element, "default").child_value()};
    } else if (kind == "node") {
      const std::string_view node = id(element, "id");
      document_.add_node(node);
      document_.describe_node(node, "label", element.attribute("label").value());
      for (const Element& value : values)
        document_.describe_node(node, name_in(node_keys_, value.attribute("for").value()),
                                value.attribute("value").value());
    } else if (kind == "edge") {
      const Index edge =
          add_edge(element, std::string_view(element.attribute("type").as_string(default_type_)) == "directed");
      for (const pugi::xml_attribute& attribute : element.attributes())
        document_.describe_edge(edge, attribute.name(), attribute.value());
      for (const Element& value : values)
        document_.describe_edge(edge, name_in(edge_keys_, value.attribute("for").value()),
                                value.attribute("value").value());
    }
    return true;
  }

 private:
  const char* default_type_ = "";
};

bool is_graphml(const Input& input) { return has_root(input, "graphml"); }
bool is_gexf(const Input& input) { return has_root(input, "gexf"); }

void read_graphml(EdgeFile& file) {
  if (!is_graphml(file.input)) require_text(file.input);
  read_document(file, "GraphML", [](Document& document) { Graphml(document).read("graphml"); });
}

void read_gexf(EdgeFile& file) {
  if (!is_gexf(file.input)) require_text(file.input);
  read_document(file, "GEXF", [](Document& document) { Gexf(document).read("gexf"); });
}

}  // namespace

std::string without_entities(std::string_view text) {
  if (text.find('&') == kNotFound) return std::string(text);
  pugi::xml_document xml;
  xml.load_string(fmt::format("<a b=\"{}\"/>", text).c_str(), pugi::parse_escapes);
  return xml.first_child().first_attribute().value();
}

extern const EdgeFormat kGraphml{"graphml", read_graphml, is_graphml, {".graphml"}, kAttributeSettings};
extern const EdgeFormat kGexf{"gexf", read_gexf, is_gexf, {".gexf"}, kAttributeSettings};

}  // namespace krein::io
