#pragma once

#include <cmath>
#include <memory>
#include <optional>

#include "core/footprint.hpp"
#include "core/headroom.hpp"
#include "graph/dataset.hpp"
#include "sample/batch.hpp"
#include "sample/spec.hpp"

namespace krein {

class Placement;

// All are collective.

/// The edges and roles that a sampler is to draw from, where they are not the dataset's: in a placement's numbering, or
/// with the weights of sample/strength.hpp.
std::optional<Dataset> drawn_graph(const Comm& comm, const SamplerSpec& spec, const Dataset& dataset,
                                   const Placement* placement = nullptr);

/// The graph stays in use. With memory to `spare` beyond its footprint it may be faster, but it draws the same.
/// `favours_own` is as for `EdgeSampler`.
std::unique_ptr<Sampler> make_sampler(const Comm& comm, const SamplerSpec& spec, const Dataset& graph,
                                      Headroom spare = {INFINITY, INFINITY}, bool favours_own = false);

void add_sampler_footprint(const Comm& comm, const SamplerSpec& spec, const Dataset& dataset, Footprint& need);

}  // namespace krein
