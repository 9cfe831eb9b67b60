#include "cli/command.hpp"

#include <unistd.h>

#include <cstdio>

#include "comm/comm.hpp"
#include "io/file.hpp"
#include "io/ordered_text.hpp"

namespace krein::cli {

void declare(const Command& command, GraphInput& graph) {
  command.option("config", graph.config, "A YAML file of settings");
  command.option("--edges", file_of(graph.edges), "The edges");
  command.option("--features", file_of(graph.features), "A row of features for each node, or TYPE=FILE,TYPE=FILE");
  command.option("--types", file_of(graph.types), "Rows of id and type");
  command.option("--labels", file_of(graph.labels), "Rows of id and label");
  command.overrides(graph.settings);
}

void print(const Context& context, std::string_view text) {
  if (!(*context.comm).is_root()) return;
  std::string spelled_out;
  if (isatty(STDOUT_FILENO) != 0) text = spelled_out = io::printable(text);
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    io::fail_with_errno("write", "standard output");
  }
}

void say(const Context& context, std::string_view line) {
  if ((*context.comm).is_root()) context.observer->message(line);
}

}  // namespace krein::cli
