#pragma once

#include <vector>

#include "core/random.hpp"
#include "graph/dataset.hpp"

namespace krein::test {

struct Edge {
  Node source;
  Node target;
  float weight = 1;
};

/// Distinct edges without loops, each between two nodes of one of `communities` runs of nodes, except for a tenth.
std::vector<Edge> random_edges(Index nodes, Index edges, Index seed, Index communities = 1);

/// The same graph with its nodes in a random order.
std::vector<Edge> shuffled_nodes(std::vector<Edge> edges, Index nodes);

/// This rank's even share of a graph whose ids are the node numbers. It is weighted if any weight is not 1.
Dataset make_dataset(const Comm& comm, Index nodes, const std::vector<Edge>& edges, bool directed = false);

/// Features that depend on the node alone, not on the partition; about a third of them are not zero.
void add_features(Dataset& dataset, Index dim, bool sparse);

Matrix<float> random_matrix(Index rows, Index cols, Random random, double bound = 1);

/// All ranks' rows, on every rank.
template <class T>
Matrix<T> gathered(const Comm& comm, const View<T>& rows) {
  const Matrix<T> packed{View<const T>(rows)};
  const Buffer<T> all = comm.concatenate(packed.flat());
  return Matrix<T>(View<const T>(all.data(), comm.sum(rows.rows), rows.cols));
}

/// The edges as the rows of a file.
std::string edge_list(const std::vector<Edge>& edges);

}  // namespace krein::test
