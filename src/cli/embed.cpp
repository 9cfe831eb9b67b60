#include "cli/run_arguments.hpp"
#include "run/export.hpp"
#include "run/new_nodes.hpp"

namespace krein::cli {

void add_embed(const Command& program) {
  struct Arguments : RunArguments {
    Path features;
    Path edges;
    Path out;
    std::string format;
  };
  const auto arguments = std::make_shared<Arguments>();
  const Command command = program.subcommand("embed", "Compute the vectors of nodes that training never saw");
  arguments->declare(command);
  command.required("--features", arguments->features, "A row of features for each node");
  command.option("--edges", arguments->edges, "Edges among those nodes, for an encoder that reads them");
  command.required("--out", arguments->out, "The file to write");
  command.option("--format", arguments->format, ExportTarget::format_names());
  command.runs([arguments](const Comm& comm) {
    const ExportTarget target(comm, arguments->out, arguments->format);
    const Model model = arguments->load(comm);
    const auto [nodes, outputs] = embed_file(comm, model, arguments->features, arguments->edges);
    target.write(model, nodes, outputs);
  });
}

}  // namespace krein::cli
