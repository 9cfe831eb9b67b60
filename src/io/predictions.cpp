#include "io/predictions.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include "io/ordered_text.hpp"

namespace krein::io {

void write_predictions(const Comm& comm, const Path& path, const Nodes& nodes, const Predictions& predictions) {
  constexpr size_t kMostColumns = 1000;
  const bool has_columns = predictions.classes.size() <= kMostColumns;
  const std::string_view no_label = std::ranges::count(predictions.classes, "unknown") > 0 ? "" : "unknown";
  const auto format = [&](Index row, std::string& text) {
    const Buffer<float> of_node = predictions.scores(row);
    fmt::memory_buffer scores;
    for (const float score : std::span(of_node).first(has_columns ? of_node.size() : 0))
      fmt::format_to(fmt::appender(scores), FMT_COMPILE("\t{}"), score);
    const auto add_row = [&](std::string_view label) {
      text.append(as_cell(nodes.ids[row])).append("\t").append(label);
      text.append(scores.data(), scores.size()).append("\n");
    };
    const std::vector<Node> labels = predictions.labels(of_node);
    if (labels.empty()) add_row(no_label);
    for (const Node label : labels) add_row(as_cell(predictions.classes[label]));
  };
  std::string header = "id\tlabel";
  for (const std::string& name : std::span(predictions.classes).first(has_columns ? predictions.classes.size() : 0))
    header.append("\t").append(as_cell(name));
  RowFile(comm, path, header + "\n", nodes.partition, has_columns ? std::ssize(predictions.classes) : 1, format)
      .commit();
}

}  // namespace krein::io
