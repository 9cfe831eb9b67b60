#pragma once

#include <nlohmann/json_fwd.hpp>

#include "eval/metrics.hpp"

namespace krein {

using Json = nlohmann::ordered_json;

Json to_json(const Metrics& metrics);
Metrics metrics_from(const Json& json);

/// Those of a run's final row, under "train", "valid" or "test".
std::map<std::string, Metrics> metrics_by_role(const Json& row);

/// "auc 93.10  rank 12.3 ...", saying so if the queries were a sample.
std::string describe(const Metrics& metrics);

}  // namespace krein
