#pragma once

#include "run/model.hpp"

namespace krein {

/// What a model's scores estimate about a pair: "probability", "count", or nothing. Only the logistic and Poisson
/// likelihoods of sampled edges fix the level of a score.
std::string_view estimand_of(const Model& model);

/// That estimate for each of this rank's pairs, from their scores.
///
/// Training shows a pair as an edge in proportion to w_ij m_i / d_i, and as a negative to k m_i q_j (see `Exposure`),
/// so the best score has exp(`loss.scale` g) = w_ij (m_i / d_i) / (k m_i q_j), which is solved for w. A model that
/// cannot tell (i, j) from (j, i) sums both directions above and below. Where edges are never negatives, w is the odds
/// of one. The estimate is NaN for a pair that training could not have shown. Collective.
Buffer<float> estimate(const Comm& comm, const Model& model, std::span<const Arc> pairs, std::span<const float> scores);

}  // namespace krein
