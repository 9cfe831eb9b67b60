#pragma once

#include "core/settings.hpp"
#include "graph/dataset.hpp"

namespace krein::io {

/// Reads the files of `data.*` and `split.file`, each rank its own part, and logs how it read them. Collective.
/// Sets `data.directed` from the file where the user did not. Weights may have either sign under the Gaussian loss.
Dataset load_dataset(const Comm& comm, Settings& settings);

}  // namespace krein::io
