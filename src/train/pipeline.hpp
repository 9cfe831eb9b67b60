#pragma once

#include <map>

#include "eval/metrics.hpp"
#include "run/folder.hpp"
#include "run/model.hpp"

namespace krein {

struct Outcome {
  Model model;
  std::map<std::string, Metrics> metrics;  ///< under "valid", "test" or "train"
};

/// `krein train`: reads the data and trains on it. Collective.
Outcome train(const Comm& comm, Settings settings, const Path& folder);

/// Chooses what the user left open, splits, trains, evaluates and writes the run. Collective.
Outcome train(const Comm& comm, Settings settings, Dataset dataset, const RunFolder& folder, double load_seconds = 0);

}  // namespace krein
