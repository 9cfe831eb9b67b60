// Pajek's .net: `*Vertices n`, their labels, and sections of links between the numbers 1 to n.
#include "io/read/document.hpp"
#include "io/read/formats.hpp"

namespace krein::io {
namespace {

class Pajek {
 public:
  explicit Pajek(Document& document) : document_(document) {}

  void read() {
    document_.prefers_labels = true;
    while (const std::optional<std::string_view> line = document_.next_line()) {
      words_.split(*line, kBlanks);
      if (words_[0].starts_with('%')) continue;
      if (!words_[0].starts_with('*')) {
        read_row();
        continue;
      }
      section_ = lower_case(words_[0]);
      row_ = 0;
      if (section_ == "*partition" || section_ == "*vector") break;  // about the network, in a project file
      if (section_ == "*vertices") add_vertices();
    }
  }

 private:
  void add_vertices() {
    if (count_ > 0 || words_.size() < 2) document_.refuse("expected one line `*Vertices n`");
    count_ = number(1, (Index{1} << 20U) + (16 * std::ssize(document_.text())));
    if (words_.size() > 2) first_mode_ = number(2, count_);
    if (first_mode_ > 0) document_.say_bipartite();
    for (Index node = 1; node <= count_; ++node) document_.add_node(std::to_string(node));
  }

  void read_row() {
    const bool directed = section_.starts_with("*arcs") || (section_ == "*matrix" && first_mode_ == 0);
    if (section_ == "*vertices") {
      const Index node = number(0, count_);
      if (words_.size() > 1) document_.describe_node(std::to_string(node), "label", words_[1]);
    } else if ((section_ == "*arcs" || section_ == "*edges") && words_.size() > 1) {
      link(number(0, count_), number(1, count_), directed, words_.size() > 2 && is_numeric(words_[2]) ? words_[2] : "");
    } else if (section_ == "*arcslist" || section_ == "*edgeslist") {
      for (Index i = 1; i < words_.size(); ++i) link(number(0, count_), number(i, count_), directed, "");
    } else if (section_ == "*matrix" && words_.size() == count_ - first_mode_ && ++row_ <= count_) {
      for (Index i = 0; i < words_.size(); ++i) {
        if (to_number(words_[i]) != 0) link(row_, first_mode_ + i + 1, directed, words_[i]);
      }
    } else {
      document_.refuse("expected a row of *Vertices, *Arcs, *Edges, *Arcslist, *Edgeslist or *Matrix");
    }
  }

  void link(Index source, Index target, bool directed, std::string_view weight) {
    if (first_mode_ > 0 && source > target) std::swap(source, target);
    const Index edge = document_.add_edge(std::to_string(source), std::to_string(target), directed);
    if (!weight.empty()) document_.describe_edge(edge, "weight", weight);
  }

  Index number(Index word, Index most) const {
    const Index value = to_whole_number(words_[word]).value_or(0);
    if (value < 1 || value > most)
      document_.refuse(fmt::format("found {}, expected a number from 1 to {}", quote(words_[word]), most));
    return value;
  }

  Document& document_;
  Fields words_;
  std::string section_;
  Index count_ = 0;
  Index first_mode_ = 0;  ///< how many vertices the first side of a two-mode network has
  Index row_ = 0;
};

bool is_pajek(const Input& input) {
  for (std::string_view head = input.head(); !head.empty();) {
    const std::string line = lower_case(trimmed(take_line(head)).substr(0, 10));
    if (!line.empty() && line[0] != '%') return line.starts_with("*vertices") || line.starts_with("*network");
  }
  return false;
}

void read_pajek(EdgeFile& file) {
  require_text(file.input);
  read_document(file, "Pajek", [](Document& document) { Pajek(document).read(); });
}

}  // namespace

extern const EdgeFormat kPajek{"pajek", read_pajek, is_pajek, {}, "data.id_attribute "};

}  // namespace krein::io
