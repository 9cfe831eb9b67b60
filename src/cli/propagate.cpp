#include "solve/propagate.hpp"

#include "cli/command.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "core/stopwatch.hpp"
#include "graph/split.hpp"
#include "io/file.hpp"
#include "io/load.hpp"
#include "io/predictions.hpp"
#include "plan/plan.hpp"

namespace krein::cli {
namespace {

struct Arguments {
  GraphArguments graph;
  Path out;
};

/// Only labels are held out: every edge carries them.
void hold_out_labels(Settings& settings, Dataset& dataset) {
  if (!settings.split.file.empty()) return;
  const bool asked = settings.split.valid.is_set() || settings.split.test.is_set();
  settings.split.kind.otherwise(asked ? "nodes" : "none");
  if (*settings.split.kind == "edges")
    fail("split.kind is edges, but propagate holds out labels; expected nodes or none");
  settings.split.valid.otherwise(0.16);
  settings.split.test.otherwise(0.2);
  if (*settings.split.kind == "nodes") draw_node_roles(split_spec(settings), dataset);
}

void propagate(const Comm& comm, const Arguments& arguments) {
  Settings settings = arguments.graph.settings(comm);
  if (settings.data.labels.empty()) fail("no labels to propagate; pass --labels, or set data.labels");
  comm.on_root([&] { io::require_absent(arguments.out); });
  Dataset dataset = io::load_dataset(comm, settings);
  hold_out_labels(settings, dataset);

  const Stopwatch watch;
  const Predictions predictions{dataset.labels.classes, solve::propagate(comm, settings, dataset)};
  note("solver: {:.3f} s", watch.seconds());
  io::write_predictions(comm, arguments.out, dataset.nodes, predictions);

  std::string report;
  for (const auto& [role, name] : {std::pair{Role::kValid, "valid"}, {Role::kTest, "test"}}) {
    const LabelMetrics metrics = measure_labels(comm, predictions, dataset, role);
    if (metrics.nodes > 0) report += fmt::format("{}\t{}\t{:.4f}\n", name, metrics.nodes, metrics.accuracy);
  }
  if (!report.empty()) print(comm, "split\tnodes\taccuracy\n" + report);
}

}  // namespace

void add_propagate(const Command& program) {
  const Command command = program.subcommand("propagate", "Label every node from the labels of a few");
  const auto arguments = std::make_shared<Arguments>();
  arguments->graph.declare(command);
  command.required("--out", arguments->out, "Rows of id, label and the score of each class");
  command.runs([arguments](const Comm& comm) { propagate(comm, *arguments); });
}

}  // namespace krein::cli
