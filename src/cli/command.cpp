#include "cli/command.hpp"

#include <cstdio>

#include "comm/job.hpp"
#include "core/parallel.hpp"
#include "io/file.hpp"

namespace krein::cli {

void GraphArguments::declare(const Command& command) {
  command.option("config", file, "A YAML file of settings");
  command.option("--edges", edges, "The edges");
  command.option("--features", features, "A row of features for each node");
  command.option("--labels", labels, "Rows of id and label");
  command.overrides(overrides);
}

std::vector<config::Assignment> GraphArguments::assignments(const Comm& comm) const {
  std::vector<config::Assignment> all;
  comm.agree([&] {
    if (!file.empty()) all = config::read_yaml(file);
  });
  for (const std::string& text : overrides) all.push_back(config::parse_option(text));
  for (const auto& [name, path] : {std::pair{"edges", edges}, {"features", features}, {"labels", labels}}) {
    if (!path.empty()) all.push_back({std::string("data.") + name, {path.string()}, std::string("--") + name, {}});
  }
  return all;
}

Settings GraphArguments::settings(const Comm& comm) const {
  Settings settings = config::make_settings(assignments(comm));
  if (settings.threads.is_set()) set_thread_count(static_cast<int>(*settings.threads));
  return settings;
}

void print(const Comm& comm, std::string_view text) {
  if (!comm.is_root()) return;
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    io::fail_with_errno("write", "standard output");
  }
}

}  // namespace krein::cli
