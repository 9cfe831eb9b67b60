#include "cli/command.hpp"
#include "io/load.hpp"

namespace krein::cli {

void add_inspect(const Command& program) {
  const Command command = program.subcommand("inspect", "Say how a graph is read");
  const auto graph = std::make_shared<GraphArguments>();
  graph->declare(command);
  command.runs([graph](const Comm& comm) {
    Settings settings = graph->settings(comm);
    io::load_dataset(comm, settings);
  });
}

}  // namespace krein::cli
