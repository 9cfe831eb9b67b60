#include "run/export.hpp"

#include "cli/run_arguments.hpp"

namespace krein::cli {

void add_export(const Command& program) {
  struct Arguments : RunArguments {
    Path out;
    std::string format;
  };
  const auto arguments = std::make_shared<Arguments>();
  const Command command = program.subcommand("export", "Write a run's vectors for another program");
  arguments->declare(command);
  command.required("--out", arguments->out, "The file to write");
  command.option("--format", arguments->format, ExportTarget::format_names());
  command.runs([arguments](const Comm& comm) {
    const ExportTarget target(comm, arguments->out, arguments->format);
    const Model model = arguments->load(comm);
    target.write(model, model.nodes, model.outputs);
  });
}

}  // namespace krein::cli
