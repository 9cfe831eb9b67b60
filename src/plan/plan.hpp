#pragma once

#include "core/settings.hpp"
#include "eval/protocol.hpp"
#include "graph/split.hpp"
#include "model/tower.hpp"

namespace krein {

/// The steps of a run, and the shares of them over which the rate rises and falls.
struct Budget {
  Index steps = 0;
  double warmup = 0;
  double cooldown = 0;
};

struct Validation {
  Index every = 0;
  Index patience = 0;
  Index queries = 0;
  std::string metric;
  bool holds_out = false;
  bool rejoins = false;
};

struct CheckpointSchedule {
  std::optional<double> seconds;  ///< none for an interval that suits the time that saving takes
  Index steps = 0;                ///< 0 for none
};

/// What a run does, in plain values with nothing left open. `Settings` are only the form in which users ask for a plan
/// and runs record it.
struct Plan {
  std::vector<TowerSpec> towers;
  bool has_ranker = false;
  Budget budget;
  Validation validation;
  Index final_queries = 0;  ///< of the evaluation after training
  CheckpointSchedule checkpoints;
  Protocol protocol;
  std::string device;

  bool is_typed() const { return !towers.empty() && !towers.front().relations.name.empty(); }
};

/// From settings that `choose_training` has resolved. What does not apply to their method is zero.
Plan make_plan(const Settings& resolved);

// What the settings say of the model, as far as they are resolved.

inline constexpr std::string_view kHybrid = "hybrid";

/// Of the tower that the settings of `model`, `loss`, `sample` and `train` are about: the network of `hybrid`.
std::string encoder_of(const ModelSettings& s);

inline bool is_table(const ModelSettings& s) {
  return s.encoder.is_set() && !encoder_traits(encoder_of(s)).reads_features;
}

/// `kProduct` while the similarity is still `auto`.
inline Family family_of(const ModelSettings& s) { return family_of(s.similarity.value_or("ips")); }

inline bool is_hyperbolic(const ModelSettings& s) { return family_of(s) == Family::kHyperbolic; }

inline bool learns_relations(const Settings& s) {
  return (s.method == "auto" || s.method == "link") && !s.loss.kind.is("gaussian");
}

inline SplitSpec split_spec(const Settings& s) {
  return {*s.split.kind, s.seed, *s.split.valid, *s.split.test, !s.split.file.empty()};
}

inline SimilaritySpec similarity_spec(const ModelSettings& s) { return {*s.similarity, *s.dim, s.negative_share}; }

inline LossSpec loss_spec(const LossSettings& s) {
  return {s.kind.value_or(""), static_cast<float>(s.negative_weight.value_or(1)),
          static_cast<float>(s.scale.value_or(1))};
}

}  // namespace krein
