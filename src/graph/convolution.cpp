#include "graph/convolution.hpp"

#include <cmath>

namespace krein {
namespace {

SparseRows normalized_with_loops(const Comm& comm, const Dataset& dataset) {
  const Partition& partition = dataset.nodes.partition;
  const Index first = partition.owned().begin;
  const SparseRows edges = undirected_edges(comm, partition, dataset.edges, dataset.directed);
  Buffer<float> scales(edges.rows());
  for (Index row = 0; row < edges.rows(); ++row)
    scales[row] = static_cast<float>(1 / std::sqrt(1 + edges.row_sum(row)));
  const Buffer<float> far_scales = fetch_values(comm, partition, scales, edges.columns);
  SparseRows filter;
  for (Index row = 0; row < edges.rows(); ++row) {
    filter.add(static_cast<Node>(first + row), scales[row] * scales[row]);
    for (Index entry = edges.offsets[row]; entry < edges.offsets[row + 1]; ++entry)
      filter.add(edges.columns[entry], scales[row] * edges.value(entry) * far_scales[entry]);
    filter.end_row();
  }
  return filter;
}

/// Gustavson's product: each row is summed in a dense accumulator.
SparseRows sparse_times_sparse(const SparseRows& left, Range rows, const SparseRows& right, Index width) {
  SparseRows out;
  std::vector<float> sums(width);
  std::vector<Node> touched;
  for (Index row = rows.begin; row < rows.end; ++row) {
    touched.clear();
    for (Index entry = left.offsets[row]; entry < left.offsets[row + 1]; ++entry) {
      const auto [begin, end] = right.range(left.columns[entry]);
      for (Index at = begin; at < end; ++at) {
        float& sum = sums[right.columns[at]];
        if (sum == 0) touched.push_back(right.columns[at]);
        sum += left.value(entry) * right.value(at);
      }
    }
    std::ranges::sort(touched);
    for (const Node column : touched) {
      if (sums[column] != 0) out.add(column, std::exchange(sums[column], 0.0F));
    }
    out.end_row();
  }
  return out;
}

}  // namespace

Convolution::Convolution(const Comm& comm, const Dataset& dataset)
    : filter_(normalized_with_loops(comm, dataset)), product_(comm, dataset.nodes.partition, filter_) {}

Matrix<float> Convolution::operator()(View<const float> rows) {
  Matrix<float> factor(product_.height(), rows.cols);
  factor.slice({0, rows.rows}).copy_from(rows);
  Matrix<float> out(rows.rows, rows.cols);
  product_.multiply(factor.view(),
                    [&](Range tile, View<float> sums, int /*thread*/) { out.slice(tile).copy_from(sums); });
  return out;
}

Features Convolution::operator()(const Features& features) {
  Features out{features.dim, features.is_sparse};
  if (!features.is_sparse) {
    out.dense = (*this)(features.dense);
    return out;
  }
  const SparseRows factor = product_.with_halo(features.sparse);
  PerThread<SparseRows> parts;
  parallel_ranges(product_.rows(), [&](Range rows, int thread) {
    parts[thread] = sparse_times_sparse(product_.matrix(), rows, factor, features.dim);
  });
  parts.for_each([&](const SparseRows& part) {
    for (Index row = 0; row < part.rows(); ++row) out.sparse.append_row_of(part, row);
  });
  return out;
}

}  // namespace krein
