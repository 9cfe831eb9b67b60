#pragma once

#include <map>

#include "eval/metrics.hpp"
#include "run/model.hpp"

// Both choose what the user left open, split, train, evaluate and write the run. A folder that holds a run already is
// continued, and an empty path writes nothing. They are collective, and throw `Stopped` after `request_stop`.
namespace krein {

struct Outcome {
  Model model;
  std::map<std::string, Metrics> metrics;  ///< under "valid", "test" or "train"
};

/// `krein train`: reads the data that the settings name.
Outcome train(const Comm& comm, Settings settings, const Path& folder);

Outcome train(const Comm& comm, Settings settings, Dataset dataset, const Path& folder = {});

}  // namespace krein
