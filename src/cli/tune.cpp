#include "cli/command.hpp"
#include "tune/search.hpp"

namespace krein::cli {

void add_tune(const Command& program) {
  struct Arguments : GraphArguments {
    Path out;
  };
  const auto arguments = std::make_shared<Arguments>();
  const Command command = program.subcommand("tune", "Try every combination of the values under tune., on validation");
  arguments->declare(command);
  command.required("--out", arguments->out, "The folder for the runs, the table and the best settings");
  command.runs([arguments](const Comm& comm) {
    arguments->settings(comm);  // for the number of threads
    print(comm, tune::search(comm, tune::Grid(arguments->assignments(comm)), arguments->out));
  });
}

}  // namespace krein::cli
