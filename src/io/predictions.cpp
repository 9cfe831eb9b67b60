#include "io/predictions.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <optional>

#include "io/file.hpp"
#include "io/ordered_text.hpp"

namespace krein::io {

void write_predictions(const Comm& comm, const Path& path, const Nodes& nodes, const Predictions& predictions) {
  std::optional<AtomicFile> file;
  comm.on_root([&] {
    std::string header = "id\tlabel";
    for (const std::string& name : predictions.classes) header.append("\t").append(as_cell(name));
    file.emplace(path).write(header + "\n");
  });
  const auto format = [&](Index row, std::string& text) {
    fmt::memory_buffer scores;
    for (const float score : predictions.scores.row(row))
      fmt::format_to(fmt::appender(scores), FMT_COMPILE("\t{}"), score);
    const auto add_row = [&](std::string_view label) {
      text.append(as_cell(nodes.ids[row])).append("\t").append(label).append(scores.data(), scores.size()).append("\n");
    };
    const std::vector<Node> labels = predictions.labels(row);
    if (labels.empty()) add_row("unknown");
    for (const Node label : labels) add_row(predictions.classes[label]);
  };
  write_in_order(comm, nodes.partition, predictions.scores.cols, format,
                 [&](std::string_view text) { file->write(text); });
  comm.on_root([&] { file->commit(); });
}

}  // namespace krein::io
