#pragma once

#include "cli/command.hpp"
#include "run/model.hpp"

namespace krein::cli {

/// The arguments of the commands that use a trained model. `--set` says how to read their files, and with how many
/// threads to work; it cannot change the model.
struct RunArguments {
  Path run;
  std::vector<std::string> overrides;

  void declare(const Command& command);

  /// New edges and features are read as the training's were, but for the overrides. Also sets the number of threads.
  Model load(const Comm& comm) const;

  /// How to read lists of ids and pairs, which owe nothing to the training's files.
  DataSettings list_settings() const;
};

}  // namespace krein::cli
