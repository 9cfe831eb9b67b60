#pragma once

#include <map>
#include <string>

#include "eval/metrics.hpp"
#include "run/model.hpp"

namespace krein {

/// Why a finished model should not be trusted, or nothing. `metrics` are under "valid", "test" or "train". Collective.
std::string diagnose(const Comm& comm, const Model& model, const std::map<std::string, Metrics>& metrics);

}  // namespace krein
