#pragma once

#include <map>
#include <string>
#include <vector>

#include "io/read/edge_file.hpp"

namespace krein::io {

/// A graph whose nodes and edges have named attributes, as GraphML, GEXF, GML, DOT and Pajek describe one. Their
/// parsers only report what they find; which attribute is the weight, the time or the id is decided here.
class Document {
 public:
  Document(EdgeFile& file, std::string_view text) : file_(file), text_(text), unread_(text) {}

  /// Whether ids are mere positions, so that the nodes' labels are the better ids where all differ.
  bool prefers_labels = false;

  const std::string& name() const { return file_.input.name(); }
  std::string_view text() const { return text_; }
  /// For a format of lines: the next that is not blank, without its padding.
  std::optional<std::string_view> next_line();

  void say_bipartite() { file_.say_bipartite(); }

  void add_node(std::string_view id) { nodes_.push_back(id); }
  void describe_node(std::string_view id, std::string_view attribute, std::string_view value);

  /// Returns its number. Fails once the edges are out of all proportion to the text.
  Index add_edge(std::string_view source, std::string_view target, bool directed);
  void describe_edge(Index edge, std::string_view attribute, std::string_view value);

  /// With the line of this byte of the text, or the line that was read last.
  [[noreturn]] void refuse(Index offset, std::string_view fault) const;
  [[noreturn]] void refuse(std::string_view fault) const { refuse(line_.data() - text_.data(), fault); }

  void write_to(EdgeBatch& batch);

 private:
  using ValueOfId = std::map<std::string, std::string, std::less<>>;

  const ValueOfId* choose_labels();
  const std::vector<std::string>* choose_weights();

  EdgeFile& file_;
  std::string_view text_;
  std::string_view unread_;
  std::string_view line_;
  Strings nodes_;
  Strings ends_;
  unsigned directions_ = 0;
  std::map<std::string, ValueOfId, std::less<>> node_attributes_;
  std::map<std::string, std::optional<std::vector<std::string>>, std::less<>>
      edge_attributes_;  ///< none if it is of no use
};

/// Collective: the root parses the whole text.
void read_document(EdgeFile& file, std::string_view format, void (*parse)(Document&));

/// With XML's `&amp;` and `&#235;` replaced. The text has no double quote.
std::string without_entities(std::string_view text);

}  // namespace krein::io
