#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "comm/comm.hpp"
#include "config/config.hpp"

namespace CLI {
class App;
}

namespace krein::cli {

/// One verb of the program. It declares its arguments, and `runs` once they are parsed. CLI11 stays behind this class,
/// since its header takes longer to compile than any command.
class Command {
 public:
  Command(CLI::App& app, const Comm& comm) : app_(&app), comm_(&comm) {}

  Command subcommand(const std::string& name, const std::string& help) const;

  /// A name without dashes is positional. For std::string, Path, Index, double and std::vector<std::string>.
  template <class T>
  void option(const std::string& name, T& value, const std::string& help) const;
  template <class T>
  void required(const std::string& name, T& value, const std::string& help) const;
  void flag(const std::string& name, bool& value, const std::string& help) const;

  /// `--set key=value`, any number of times.
  void overrides(std::vector<std::string>& assignments) const;

  void runs(std::function<void(const Comm&)> action) const;

 private:
  CLI::App* app_;
  const Comm* comm_;
};

/// The arguments of the commands that read a graph.
struct GraphArguments {
  Path file;
  Path edges;
  Path features;
  Path labels;
  std::vector<std::string> overrides;

  void declare(const Command& command);

  /// The file's, then those of `--set`, then those of the flags.
  std::vector<config::Assignment> assignments(const Comm& comm) const;

  /// Also sets the number of threads.
  Settings settings(const Comm& comm) const;
};

/// Writes a result to standard output, from the root. Fails if it cannot.
void print(const Comm& comm, std::string_view text);

// One for each verb, in the file of its name.
void add_convert(const Command& program);
void add_dataset(const Command& program);
void add_embed(const Command& program);
void add_evaluate(const Command& program);
void add_export(const Command& program);
void add_inspect(const Command& program);
void add_neighbors(const Command& program);
void add_propagate(const Command& program);
void add_report(const Command& program);
void add_score(const Command& program);
void add_settings(const Command& program);
void add_train(const Command& program);
void add_tune(const Command& program);

}  // namespace krein::cli
