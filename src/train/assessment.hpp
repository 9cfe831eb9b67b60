#pragma once

#include <map>
#include <memory>
#include <string>

#include "eval/metrics.hpp"
#include "graph/predictions.hpp"
#include "run/model.hpp"

// The figures of a finished model, under "train", "valid" or "test". All calls are collective.

namespace krein {

/// Ranks the test edges if there are any, and otherwise the training edges, unless validation has said enough. `paths`
/// are the dataset's, or null.
void assess_links(const Comm& comm, const Model& model, const Dataset& dataset, const HeldOut& held,
                  std::shared_ptr<const Paths> paths, std::map<std::string, Metrics>& metrics);

void assess_labels(const Comm& comm, const Predictions& predictions, const Dataset& dataset,
                   std::map<std::string, Metrics>& metrics);

}  // namespace krein
