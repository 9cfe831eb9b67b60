#include "cli/command.hpp"

namespace krein::cli {

void add_settings(const Command& program) {
  program.subcommand("settings", "List every setting, with its default and meaning").runs([](const Comm& comm) {
    print(comm, config::reference());
  });
}

}  // namespace krein::cli
