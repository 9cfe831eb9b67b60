#pragma once

#include "eval/metrics.hpp"
#include "run/model.hpp"

namespace krein {

/// Fits the parts of a model that must learn from edges which its vectors have not seen: the towers' shares, and the
/// ranker. Returns the validation metrics that this changes. Collective.
Metrics fit_to_held_out(const Comm& comm, Model& model, const Dataset& dataset, const HeldOut& held);

}  // namespace krein
