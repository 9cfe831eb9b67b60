#pragma once

#include "eval/metrics.hpp"
#include "graph/predictions.hpp"
#include "krein/requests.hpp"

// From the library's own types to those of its results.
namespace krein::query {

/// Ids that last as long as these strings, and ids that take them over.
inline Ids borrowed(const Strings& ids) { return {ids.offsets, ids.bytes.data()}; }
Ids owned(Strings ids);

/// The vectors that users get for an encoder's outputs, which `owner` keeps alive. Only hyperbolic ones are copied.
NumberRows published(const Similarity& similarity, View<const float> outputs, std::shared_ptr<const void> owner);
NumberRows published(const Similarity& similarity, Matrix<float> outputs);

LabelScores published(Predictions predictions);
Measurement published(std::string split, const Metrics& metrics);

}  // namespace krein::query
