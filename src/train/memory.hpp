#pragma once

#include "core/footprint.hpp"
#include "core/headroom.hpp"
#include "run/model.hpp"

namespace krein {

/// The parts that are loaded, alone.
Footprint loaded_footprint(const Dataset& dataset);

/// For a model that takes steps, with or without a `Placement`. Collective.
Footprint training_footprint(const Comm& comm, const Model& model, const Dataset& dataset, bool is_placed = false);

/// What will be left of the room once the model, which is not allocated yet, trains. Collective.
Headroom spare_memory(const Comm& comm, const Model& model, const Dataset& dataset, Headroom room,
                      bool is_placed = false);

/// Drops a ranker that was not asked for, and says so, if the run does not fit with it. Collective.
void drop_oversized_ranker(const Comm& comm, const Dataset& dataset, const Settings& request, Settings& settings,
                           Headroom room = find_headroom());

/// Whether the run would fit on every host with a `Placement`. Collective.
bool has_room_to_place(const Comm& comm, const Model& model, const Dataset& dataset, Headroom room);

/// Logs what a rank will need, before any of it is allocated. Fails on all ranks, saying how many would do, if some
/// host lacks the room or a rank's batch is too long to index. Collective.
void require_memory(const Comm& comm, const Model& model, const Dataset& dataset, Headroom room = find_headroom(),
                    bool is_placed = false);

}  // namespace krein
