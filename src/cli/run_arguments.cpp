#include "cli/run_arguments.hpp"

#include "core/error.hpp"
#include "core/parallel.hpp"

namespace krein::cli {
namespace {

/// Appends the overrides to `assignments`.
Settings overridden(std::vector<config::Assignment> assignments, const std::vector<std::string>& overrides) {
  for (const std::string& text : overrides) {
    const std::string& key = assignments.emplace_back(config::parse_option(text)).key;
    const bool is_the_models =
        key == "data.directed" || key == "data.bipartite" || key == "data.ancestors" || key == "data.scaling";
    if (is_the_models || (key != "threads" && !key.starts_with("data.")))
      fail("--set {}: a trained model takes only threads, and the data.* settings that say how to read a file", text);
  }
  return config::make_settings(assignments);
}

}  // namespace

void RunArguments::declare(const Command& command) {
  command.required("run", run, "The run folder");
  command.overrides(overrides);
}

Model RunArguments::load(const Comm& comm) const {
  if (const Settings given = overridden({}, overrides); given.threads.is_set())
    set_thread_count(static_cast<int>(*given.threads));
  Model model = load_run(comm, run);
  model.settings = overridden(config::parse_yaml(config::to_yaml(model.settings), run), overrides);
  return model;
}

DataSettings RunArguments::list_settings() const { return overridden({}, overrides).data; }

}  // namespace krein::cli
