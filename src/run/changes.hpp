#pragma once

#include "graph/dataset.hpp"
#include "run/checkpoint.hpp"

// What may differ between a stored run and the command that continues it. Each failure names all that differs.
namespace krein {

/// Gives the settings that are left `auto` the run's values, so that neither another machine nor a later version's
/// defaults can change it. Fails if one that is not free has changed.
void adopt_settings(const RunRecord& stored, const Path& folder, Settings& settings);

/// As `RunRecord::fingerprint`. Collective.
std::string describe_data(const Comm& comm, const Dataset& dataset);

void require_same_data(const RunRecord& stored, const Path& folder, const std::string& fingerprint);

/// Whether the budget is now larger, or ends the run sooner than at `end`. Fails if the run has passed it.
bool changes_budget(const RunRecord& stored, const Path& folder, const Settings& settings, Index step, Index end);

}  // namespace krein
