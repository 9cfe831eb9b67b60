#pragma once

#include <map>

#include "eval/metrics.hpp"
#include "run/model.hpp"

// All choose what the user left open, split, train, evaluate and write the run. A folder that holds a run already is
// continued, and an empty path writes nothing. They are collective, and throw `Stopped` when asked to stop.
namespace krein {

struct Outcome {
  Model model;
  std::map<std::string, Metrics> metrics;  ///< under "valid", "test" or "train"
  std::string history;                     ///< the rows of metrics.jsonl
  Dataset dataset;                         ///< as training left it
  HeldOut held;
};

/// `load` reads the data, once the settings are those of the run that is continued.
Outcome train(const Comm& comm, Settings settings, const Path& folder, const std::function<Dataset(Settings&)>& load);

/// Reads the files that the settings name.
Outcome train(const Comm& comm, Settings settings, const Path& folder);

Outcome train(const Comm& comm, Settings settings, Dataset dataset, const Path& folder = {});

}  // namespace krein
