#pragma once

#include <optional>

#include "core/types.hpp"

namespace krein {

struct WalkSpec {
  Index length = 0;
  Index window = 0;
  double p = 1;
  double q = 1;
  bool is_hierarchical = false;
};

/// What a step draws: edges, or with `walk` the pairs along walks. docs/settings.md has the meaning of each value.
struct SamplerSpec {
  Index seed = 0;
  Index batch = 0;  ///< over all ranks
  Index negatives = 0;
  Index group = 1;
  double power = 0;
  double balance = 0;
  bool excludes_neighbors = false;
  bool observes_weights = false;  ///< as values to fit; otherwise they say how often an edge is drawn
  std::optional<WalkSpec> walk;

  /// Edges, or positions of walks.
  Index samples_per_step() const { return batch * (walk ? walk->length : 1); }
};

}  // namespace krein
