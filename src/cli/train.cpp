#include <fmt/core.h>

#include "cli/command.hpp"
#include "core/error.hpp"
#include "eval/format.hpp"
#include "train/pipeline.hpp"

namespace krein::cli {

void add_train(const Command& program) {
  struct Arguments : GraphArguments {
    Path out;
  };
  const auto arguments = std::make_shared<Arguments>();
  const Command command = program.subcommand("train", "Learn a vector for every node");
  arguments->declare(command);
  command.required("--out", arguments->out, "The run folder");
  command.runs([arguments](const Comm& comm) {
    if (arguments->out.empty()) fail("--out is empty; expected the name of a folder");
    const Outcome outcome = train(comm, arguments->settings(comm), arguments->out);
    for (const char* role : {"train", "valid", "test"}) {
      if (outcome.metrics.contains(role))
        print(comm, fmt::format("{}: {}\n", role, describe(outcome.metrics.at(role))));
    }
  });
}

}  // namespace krein::cli
