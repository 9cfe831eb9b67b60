#include "graph/predictions.hpp"

#include <array>

#include "core/parallel.hpp"

namespace krein {

Buffer<float> Predictions::scores(Index row) const {
  Buffer<float> of_node(classes.size());
  to_scores ? to_scores(rows.row(row), of_node) : copy_row(rows.row(row), of_node.data());
  return of_node;
}

std::vector<Node> Predictions::labels(std::span<const float> of_node) const {
  const auto best = static_cast<Node>(std::ranges::max_element(of_node) - of_node.begin());
  if (of_node[best] <= 0) return {};
  std::vector<Node> chosen{best};
  for (Node label = 0; multiple && label < of_node.size(); ++label) {
    if (label != best && of_node[label] > 0.5F) chosen.push_back(label);
  }
  return chosen;
}

LabelMetrics measure_labels(const Comm& comm, const Predictions& predictions, const Dataset& dataset, Role role) {
  PerThread<std::array<double, 4>> shares;
  parallel_for(predictions.rows.rows, [&](Index row, int thread) {
    const std::span<const Node> truth = dataset.labels.of_node.row(row);
    if (dataset.roles[row] != role || truth.empty()) return;
    auto& [nodes, right, shared, listed] = shares[thread];
    const std::vector<Node> chosen = predictions.labels(predictions.scores(row));
    const auto is_true = [&](Node label) { return std::ranges::binary_search(truth, label); };
    nodes += 1;
    right += !chosen.empty() && is_true(chosen.front()) ? 1 : 0;
    shared += static_cast<double>(std::ranges::count_if(chosen, is_true));
    listed += static_cast<double>(chosen.size() + truth.size());
  });
  std::array<double, 4> counts{};
  shares.for_each([&](const auto& share) { std::ranges::transform(counts, share, counts.begin(), std::plus()); });
  comm.all_reduce(std::span<double>(counts));
  const auto [nodes, right, shared, listed] = counts;
  if (nodes == 0) return {};
  return {static_cast<Index>(nodes), right / nodes, 2 * shared / listed};
}

}  // namespace krein
