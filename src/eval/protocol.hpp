#pragma once

#include "eval/metrics.hpp"

namespace krein {

/// How a run's model is to be measured.
struct Protocol {
  Index seed = 0;
  bool holds_out_nodes = false;
  bool measures_error = false;
  bool ignores_context = false;  ///< under hierarchical softmax, where those vectors are no node's
};

/// The task of ranking the edges of one role: reconstruction for `kTrain`, and otherwise prediction.
///
/// Edges of earlier roles are known, and nodes of later roles do not exist: validation never sees a test node. Where
/// nodes are held out, only those of the role are asked about, and in a bipartite graph only sources, about targets.
/// A node without any edge is no rival: it would be too easy to beat.
/// Beyond `most_queries` the queries are a sample that depends on the seed alone. Collective.
RankingTask ranking_task(const Comm& comm, const Protocol& protocol, const Dataset& dataset, const HeldOut& held,
                         Role role, Index most_queries);

/// The same for further edges, with all of the dataset's edges known. Collective.
RankingTask ranking_task(const Comm& comm, const Protocol& protocol, const Dataset& dataset, const HeldOut& held,
                         const SparseRows& wanted, Index most_queries);

}  // namespace krein
