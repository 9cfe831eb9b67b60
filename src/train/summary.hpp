#pragma once

#include <nlohmann/json.hpp>

#include "eval/format.hpp"
#include "train/trainer.hpp"

namespace krein {

/// The final row of metrics.jsonl, as it grows.
struct Summary {
  Json row{{"final", true}};
  Json times;  ///< seconds, by phase

  /// The steps' times, as means over the ranks, and their rates. Collective.
  void add_effort(const Comm& comm, const Effort& effort, const Plan& plan);

  /// Logs the signs of a similarity's weights too, if it learned them.
  void add_signature(const Similarity& similarity);

  void log_times() const;
};

/// Logs the row's warning, if it has one.
void log_warning(const Json& row);

}  // namespace krein
