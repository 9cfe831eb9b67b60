#include "graph/predictions.hpp"

#include <array>

namespace krein {

std::vector<Node> Predictions::labels(Index row) const {
  const std::span<const float> of_node = scores.row(row);
  const auto best = static_cast<Node>(std::ranges::max_element(of_node) - of_node.begin());
  if (of_node[best] <= 0) return {};
  std::vector<Node> chosen{best};
  for (Node label = 0; multiple && label < of_node.size(); ++label) {
    if (label != best && of_node[label] > 0.5F) chosen.push_back(label);
  }
  return chosen;
}

LabelMetrics measure_labels(const Comm& comm, const Predictions& predictions, const Dataset& dataset, Role role) {
  std::array<double, 4> counts{};
  auto& [nodes, right, shared, listed] = counts;
  for (Index row = 0; row < predictions.scores.rows; ++row) {
    const std::span<const Node> truth = dataset.labels.of_node.row(row);
    if (dataset.roles[row] != role || truth.empty()) continue;
    const std::vector<Node> chosen = predictions.labels(row);
    const auto is_true = [&](Node label) { return std::ranges::binary_search(truth, label); };
    nodes += 1;
    right += !chosen.empty() && is_true(chosen.front()) ? 1 : 0;
    shared += static_cast<double>(std::ranges::count_if(chosen, is_true));
    listed += static_cast<double>(chosen.size() + truth.size());
  }
  comm.all_reduce(std::span<double>(counts));
  if (nodes == 0) return {};
  return {static_cast<Index>(nodes), right / nodes, 2 * shared / listed};
}

}  // namespace krein
