#pragma once

#include "core/headroom.hpp"
#include "graph/dataset.hpp"

namespace krein {

/// An estimate of one rank's bytes at the peak of training.
struct Footprint {
  double graph = 0;       ///< ids, edges and labels, which are loaded already
  double features = 0;    ///< likewise
  double model = 0;       ///< its share of the vectors, and of the optimizer's and the samplers' state
  double batch = 0;       ///< its share of a step
  double replicated = 0;  ///< what more ranks do not divide: a network's weights, and each thread's block
  double walks = 0;       ///< its share of its host's copy of the adjacency

  double loaded() const { return graph + features; }
  double total() const { return loaded() + model + batch + replicated + walks; }
};

/// The parts that are loaded, alone.
Footprint loaded_footprint(const Dataset& dataset);

/// For a method that takes steps, once its settings are chosen, with or without a `Placement`. Collective.
Footprint training_footprint(const Comm& comm, const Settings& settings, const Dataset& dataset,
                             bool is_placed = false);

/// Logs what a rank will need, before any of it is allocated. Fails on all ranks, saying how many would do, if some
/// host lacks the room or a rank's batch is too long to index. Collective.
void require_memory(const Comm& comm, const Settings& settings, const Dataset& dataset, Headroom room = find_headroom(),
                    bool is_placed = false);

}  // namespace krein
