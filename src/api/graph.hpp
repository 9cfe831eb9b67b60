#pragma once

#include "core/settings.hpp"
#include "graph/dataset.hpp"
#include "krein/krein.hpp"

namespace krein::api {

/// The caller's graph under the rules for files: repeats are merged, and self-loops dropped. Collective.
Dataset assemble(const Comm& comm, const Graph& graph, Settings& settings);

/// Fails unless the values are finite, and whole rows of `dim`. They come back sparse or dense, as asked.
Features checked_features(const Vectors& features, Index dim, bool sparse);

Strings to_strings(const std::vector<std::string>& ids);

}  // namespace krein::api
