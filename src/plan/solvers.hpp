#pragma once

#include "core/settings.hpp"
#include "solve/propagate.hpp"
#include "solve/solve.hpp"

namespace krein {

inline solve::Spec solver_spec(const Settings& s) {
  return {.method = s.method,
          .seed = s.seed,
          .iterations = s.solve.iterations,
          .bf16 = s.train.precision.is("bf16"),
          .dim = s.model.dim,
          .rank = s.solve.rank,
          .tolerance = s.solve.tolerance,
          .window = s.walk.window,
          .negative_weight = s.loss.negative_weight};
}

/// Writes a solver's choices into the settings that its run records.
inline void record_choices(const solve::Spec& chosen, Settings& s) {
  s.model.dim = chosen.dim;
  s.solve.rank = chosen.rank;
  s.solve.tolerance = chosen.tolerance;
  s.walk.window = chosen.window;
  s.loss.negative_weight = chosen.negative_weight;
}

inline solve::PropagationSpec propagation_spec(const Settings& s) {
  return {s.propagate.kind == "spreading", static_cast<float>(s.propagate.alpha), s.solve.tolerance.value_or(1e-6),
          s.solve.iterations};
}

}  // namespace krein
