#pragma once

#include "comm/comm.hpp"
#include "tune/data_cache.hpp"
#include "tune/grid.hpp"

namespace krein::tune {

/// Trains every run of the grid in turn, on all ranks, each in a folder under `folder`/runs that is named by its
/// settings, so that a second search reuses what the first has done. Writes results.tsv, runs.tsv and best.yaml there,
/// and returns the first: a row for each point, the best on validation first. Collective.
std::string search(const Comm& comm, const Grid& grid, const Path& folder, const DataCache::Loader& load);

}  // namespace krein::tune
