#pragma once

#include <functional>
#include <string>
#include <vector>

#include "graph/dataset.hpp"

namespace krein {

/// Labels predicted for this rank's nodes. Scores are made a node at a time, since all of them may not fit in memory.
struct Predictions {
  std::vector<std::string> classes;
  Matrix<float> rows;     ///< for each node its scores, or what `to_scores` makes them from
  bool multiple = false;  ///< whether each score is a probability of its own, rather than a share of the row's
  std::function<void(std::span<const float> row, std::span<float> scores)> to_scores;

  /// One for each class.
  Buffer<float> scores(Index row) const;

  /// The best class, and with `multiple` all others above one half. None where all scores are zero.
  std::vector<Node> labels(std::span<const float> of_node) const;
};

struct LabelMetrics {
  Index nodes = 0;      ///< those with a label
  double accuracy = 0;  ///< the share of them whose best class is one of their labels
  double micro_f1 = 0;
};

/// Over the nodes that have this role. Collective.
LabelMetrics measure_labels(const Comm& comm, const Predictions& predictions, const Dataset& dataset, Role role);

}  // namespace krein
