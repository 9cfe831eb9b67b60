#include "solve/transition.hpp"

namespace krein::solve {

Transition::Transition(const Comm& ranks, const Dataset& dataset)
    : comm(ranks),
      partition(dataset.nodes.partition),
      adjacency(comm, partition, undirected_edges(comm, partition, dataset.edges, dataset.directed)),
      degrees(rows()),
      inverse_degrees(rows()) {
  for (Index row = 0; row < rows(); ++row) {
    degrees[row] = adjacency.matrix().row_sum(row);
    inverse_degrees[row] = degrees[row] > 0 ? static_cast<float>(1 / degrees[row]) : 0;
    volume += degrees[row];
  }
  volume = comm.sum(volume);
}

void Transition::apply(View<double> x, View<double> out) {
  adjacency.multiply(x, out, [&](Range tile, int /*thread*/) {
    for (Index row = tile.begin; row < tile.end; ++row) {
      const double scale = degrees[row] > 0 ? 1 / degrees[row] : 0;
#pragma omp simd
      for (Index j = 0; j < out.cols; ++j) out(row, j) *= scale;
    }
  });
}

}  // namespace krein::solve
