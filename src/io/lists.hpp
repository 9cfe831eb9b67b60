#pragma once

#include <functional>

#include "comm/comm.hpp"
#include "core/settings.hpp"
#include "core/sparse.hpp"

// Lists of ids as text; io/lookup.hpp turns them into nodes. All calls are collective.
namespace krein::io {

/// Calls `visit(sources, targets)` on all ranks together, a bounded round of the file at a time, so it may communicate.
/// Round after round, the ranks' rows laid end to end are the file's rows in order, repeats included. Columns after
/// the pair are ignored.
void read_pairs(const Comm& comm, const Path& path, const DataSettings& data,
                const std::function<void(const Strings& sources, const Strings& targets)>& visit);

/// The same for the ids of a node list: its first column, or the one that its header names as ids.
void read_node_list(const Comm& comm, const Path& path, const DataSettings& data,
                    const std::function<void(const Strings& ids)>& visit);

}  // namespace krein::io
