#pragma once

#include <string>
#include <vector>

#include "graph/dataset.hpp"

namespace krein {

/// Labels predicted for this rank's nodes.
struct Predictions {
  std::vector<std::string> classes;
  Matrix<float> scores;   ///< nodes x classes
  bool multiple = false;  ///< whether each score is a probability of its own, rather than a share of the row's

  /// The best class, and with `multiple` all others above one half. None where all scores are zero.
  std::vector<Node> labels(Index row) const;
};

struct LabelMetrics {
  Index nodes = 0;      ///< those with a label
  double accuracy = 0;  ///< the share of them whose best class is one of their labels
  double micro_f1 = 0;
};

/// Over the nodes that have this role. Collective.
LabelMetrics measure_labels(const Comm& comm, const Predictions& predictions, const Dataset& dataset, Role role);

}  // namespace krein
