#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <variant>

#include "io/load.hpp"

namespace krein::io {

/// Ids that the caller owns. The integer 7 and the text "7" are one id.
using IdSpan =
    std::variant<std::span<const std::int64_t>, std::span<const std::uint64_t>, std::span<const std::string_view>>;

/// This rank's part of a graph in memory. Any rank may hold any edge, row of features or label.
struct GraphArrays {
  IdSpan sources;
  IdSpan targets;
  std::span<const float> weights;  ///< one for each edge, or none on any rank
  std::span<const double> times;   ///< likewise
  IdSpan relations;                ///< likewise
  IdSpan source_types;             ///< likewise, both; the nodes are then named `type:id`
  IdSpan target_types;

  IdSpan nodes;         ///< that are nodes even without an edge; in a bipartite graph, sources
  IdSpan target_nodes;  ///< the same among the targets

  /// A row for each of `feature_ids`, where NaN is a missing cell. Ranks that have rows agree on their width, and all
  /// on their `names`. Sparse rows may have explicit zeros, and no values if all are 1.
  Features features;
  IdSpan feature_ids;
  std::string feature_type;  ///< of the nodes that they belong to, where each type has its own; the same on all ranks
  std::vector<GraphArrays> features_of_types;  ///< in their place: parts that each have only those three

  IdSpan label_ids;  ///< a node with several labels is listed for each
  IdSpan labels;

  IdSpan typed_ids;  ///< every node, if they have types
  IdSpan types;
};

/// As `load_dataset` from files, under the same rules, and with the files of `data.*` and `split.*` for what the arrays
/// lack. Collective; bad input on any rank fails on all.
Dataset load_dataset(const Comm& comm, GraphArrays arrays, Settings& settings, EdgeCounts* counts = nullptr);

/// Fails unless sparse rows are well formed and no value is infinite, or NaN unless it `may_be_missing`. Drops zeros.
void check_features(Features& features, bool may_be_missing);

}  // namespace krein::io
