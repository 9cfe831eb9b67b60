#include "cli/run_arguments.hpp"
#include "core/error.hpp"
#include "io/file.hpp"
#include "io/predictions.hpp"
#include "run/export.hpp"
#include "run/new_nodes.hpp"

namespace krein::cli {

void add_embed(const Command& program) {
  struct Arguments : RunArguments {
    Path features;
    Path edges;
    Path out;
    Path predictions;
    std::string format;
  };
  const auto arguments = std::make_shared<Arguments>();
  const Command command = program.subcommand("embed", "Compute the vectors of nodes that training never saw");
  arguments->declare(command);
  command.required("--features", arguments->features, "A row of features for each node");
  command.option("--edges", arguments->edges, "Their edges, to one another and to old nodes, for a graph convolution");
  command.required("--out", arguments->out, "The file to write");
  command.option("--format", arguments->format, ExportTarget::format_names());
  command.option("--predictions", arguments->predictions, "Also write their labels here; for a supervised model");
  command.runs([arguments](const Comm& comm) {
    const ExportTarget target(comm, arguments->out, arguments->format);
    const Model model = arguments->load(comm);
    const Path& predictions = arguments->predictions;
    if (!predictions.empty()) {
      if (model.classifier.classes.empty()) fail("--predictions needs a model that was trained with loss.label_weight");
      comm.on_root([&] {
        io::require_absent(predictions);
        if (weakly_canonical(absolute(predictions)) == weakly_canonical(absolute(arguments->out)))
          fail("--predictions and --out name the same file");
      });
    }
    const auto [nodes, outputs] = embed_file(comm, model, arguments->features, arguments->edges);
    target.write(model, nodes, outputs);
    if (!predictions.empty()) io::write_predictions(comm, predictions, nodes, model.predict(outputs));
  });
}

}  // namespace krein::cli
