#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/path.hpp"
#include "core/types.hpp"
#include "krein/krein.hpp"

namespace CLI {
class App;
}

namespace krein::cli {

/// One verb of the program. It declares its arguments, and `runs` once they are parsed. CLI11 stays behind this class,
/// since its header takes longer to compile than any command.
class Command {
 public:
  Command(CLI::App& app, const Context& context) : app_(&app), context_(&context) {}

  Command subcommand(const std::string& name, const std::string& help) const;

  /// A name without dashes is positional. For std::string, Path, Index, an optional one, double and
  /// std::vector<std::string>.
  template <class T>
  void option(const std::string& name, T& value, const std::string& help) const;
  template <class T>
  void required(const std::string& name, T& value, const std::string& help) const;
  void flag(const std::string& name, bool& value, const std::string& help) const;

  /// `--set key=value`, any number of times.
  void overrides(std::vector<std::string>& assignments) const;

  void runs(std::function<void(const Context&)> action) const;

 private:
  CLI::App* app_;
  const Context* context_;
};

/// The arguments of the commands that read a graph.
void declare(const Command& command, GraphInput& graph);

template <class Arrays>
Path& file_of(Source<Arrays>& source) {
  return std::get<Path>(source);
}

/// Writes a result to standard output, from the root. Fails if it cannot.
void print(const Context& context, std::string_view text);

/// Writes a line to the log, from the root.
void say(const Context& context, std::string_view line);

void add_training(const Command& program);
void add_queries(const Command& program);
void add_graph_verbs(const Command& program);
void add_report(const Command& program);

}  // namespace krein::cli
