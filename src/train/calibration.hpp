#pragma once

#include "eval/metrics.hpp"
#include "run/model.hpp"

namespace krein {

struct Calibration {
  Metrics metrics;                     ///< of validation, as far as they change
  std::shared_ptr<const Paths> paths;  ///< of the dataset, if there is a ranker
};

/// Fits the parts of a model that must learn from edges which its vectors have not seen: the towers' shares, and the
/// ranker. `valid` is the validation of the present weights, if it is known. Collective.
Calibration fit_to_held_out(const Comm& comm, Model& model, const Dataset& dataset, const HeldOut& held,
                            const std::optional<Metrics>& valid);

}  // namespace krein
