#include "support/graphs.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

namespace krein::test {
namespace {

bool any_weight(const std::vector<Edge>& edges) {
  return std::ranges::any_of(edges, [](const Edge& edge) { return edge.weight != 1; });
}

}  // namespace

std::vector<Edge> random_edges(Index nodes, Index edges, Index seed, Index communities) {
  Random random(seed);
  std::set<std::pair<Node, Node>> seen;
  std::vector<Edge> list;
  while (std::ssize(list) < edges) {
    const Range pool =
        random.below(10) == 0 ? Range{0, nodes} : Range{0, nodes}.piece(random.below(communities), communities);
    const auto source = static_cast<Node>(pool.begin + random.below(pool.size()));
    const auto target = static_cast<Node>(pool.begin + random.below(pool.size()));
    if (source != target && seen.insert(std::minmax(source, target)).second) list.push_back({source, target});
  }
  return list;
}

std::vector<Edge> shuffled_nodes(std::vector<Edge> edges, Index nodes) {
  const Permutation shuffled(nodes, Random(1));
  for (Edge& edge : edges) {
    for (Node* end : {&edge.source, &edge.target}) *end = static_cast<Node>(shuffled(*end));
  }
  return edges;
}

Dataset make_dataset(const Comm& comm, Index nodes, const std::vector<Edge>& edges, bool directed) {
  std::vector<std::map<Node, float>> rows(nodes);
  for (const Edge& edge : edges) {
    rows[edge.source][edge.target] = edge.weight;
    if (!directed) rows[edge.target][edge.source] = edge.weight;
  }
  Dataset dataset;
  dataset.nodes.partition = Partition::even(comm, nodes);
  dataset.directed = directed;
  dataset.weighted = any_weight(edges);
  for (Index node = dataset.nodes.owned().begin; node < dataset.nodes.owned().end; ++node) {
    dataset.nodes.ids.push_back(std::to_string(node));
    dataset.roles.push_back(Role::kTrain);
    for (const auto& [target, weight] : rows[node])
      dataset.weighted ? dataset.edges.add(target, weight) : dataset.edges.add(target);
    dataset.edges.end_row();
  }
  return dataset;
}

void add_features(Dataset& dataset, Index dim, bool sparse) {
  const Range owned = dataset.nodes.owned();
  dataset.features = {dim, sparse, Matrix<float>(sparse ? 0 : owned.size(), dim), {}};
  for (Index row = 0; row < owned.size(); ++row) {
    Random random(owned.begin + row);
    for (Node column = 0; column < dim; ++column) {
      if (random.below(3) != 0) continue;
      const float value = random.symmetric(1);
      if (sparse) {
        dataset.features.sparse.add(column, value);
      } else {
        dataset.features.dense(row, column) = value;
      }
    }
    if (sparse) dataset.features.sparse.end_row();
  }
}

Matrix<float> random_matrix(Index rows, Index cols, Random random, double bound) {
  Matrix<float> matrix(rows, cols);
  for (float& value : matrix.flat()) value = random.symmetric(bound);
  return matrix;
}

std::string edge_list(const std::vector<Edge>& edges) {
  const bool weighted = any_weight(edges);
  std::string text;
  for (const Edge& edge : edges) {
    text += fmt::format("{}\t{}{}\n", edge.source, edge.target, weighted ? fmt::format("\t{}", edge.weight) : "");
  }
  return text;
}

}  // namespace krein::test
