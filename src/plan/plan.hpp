#pragma once

#include "core/settings.hpp"
#include "graph/split.hpp"
#include "model/loss.hpp"
#include "model/similarity.hpp"

namespace krein {

inline SplitSpec split_spec(const Settings& s) {
  return {*s.split.kind, s.seed, *s.split.valid, *s.split.test, !s.split.file.empty()};
}

inline SimilaritySpec similarity_spec(const ModelSettings& s) { return {*s.similarity, *s.dim, s.negative_share}; }
inline LossSpec loss_spec(const LossSettings& s) {
  return {*s.kind, static_cast<float>(*s.negative_weight), static_cast<float>(*s.scale)};
}
/// `kProduct` while the similarity is still `auto`.
inline Family family_of(const ModelSettings& s) {
  return s.similarity.is_set() ? family_of(*s.similarity) : Family::kProduct;
}
inline bool is_hyperbolic(const ModelSettings& s) { return family_of(s) == Family::kHyperbolic; }

}  // namespace krein
