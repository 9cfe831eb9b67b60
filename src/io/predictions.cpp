#include "io/predictions.hpp"

#include <fmt/compile.h>
#include <fmt/ranges.h>

#include <optional>

#include "io/file.hpp"

namespace krein::io {
namespace {

/// The root holds the text of this many scores at a time.
constexpr Index kScoresPerRound = Index{1} << 20U;

std::string format_rows(const Nodes& nodes, const Predictions& predictions, Range rows) {
  std::string text;
  fmt::memory_buffer scores;
  for (Index row = rows.begin; row < rows.end; ++row) {
    scores.clear();
    for (const float score : predictions.scores.row(row))
      fmt::format_to(fmt::appender(scores), FMT_COMPILE("\t{}"), score);
    const auto add_row = [&](std::string_view label) {
      text.append(nodes.ids[row]).append("\t").append(label).append(scores.data(), scores.size()).append("\n");
    };
    const std::vector<Node> labels = predictions.labels(row);
    if (labels.empty()) add_row("unknown");
    for (const Node label : labels) add_row(predictions.classes[label]);
  }
  return text;
}

}  // namespace

void write_predictions(const Comm& comm, const Path& path, const Nodes& nodes, const Predictions& predictions) {
  std::optional<AtomicFile> file;
  comm.on_root([&] { file.emplace(path).write(fmt::format("id\tlabel\t{}\n", fmt::join(predictions.classes, "\t"))); });
  const Range owned = nodes.owned();
  const Index per_round = divide_up(kScoresPerRound, predictions.scores.cols);
  for (Index first = 0; first < nodes.total(); first += per_round) {
    const std::string mine = format_rows(nodes, predictions, (owned & Range{first, first + per_round}) - owned.begin);
    const Buffer<char> text = comm.concatenate(mine);
    comm.on_root([&] { file->write({text.data(), text.size()}); });
  }
  comm.on_root([&] { file->commit(); });
}

}  // namespace krein::io
