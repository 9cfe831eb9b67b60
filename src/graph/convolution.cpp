#include "graph/convolution.hpp"

#include <bit>
#include <cmath>

#include "core/passes.hpp"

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

/// The columns of one row. It is emptied in their order, at a cost that grows with its size and not with the width.
class RowPattern {
 public:
  explicit RowPattern(Index width) : bits_(divide_up(width, 64)) {}

  void add(Node column) {
    std::uint64_t& word = bits_[column / 64];
    if (word == 0) words_.push_back(column / 64);
    word |= std::uint64_t{1} << (column % 64);
  }
  template <class Visit>
  void drain(const Visit& visit) {
    std::ranges::sort(words_);
    for (const Node word : words_) {
      for (std::uint64_t left = std::exchange(bits_[word], 0); left != 0; left &= left - 1)
        visit((64 * word) + std::countr_zero(left));
    }
    words_.clear();
  }

 private:
  std::vector<std::uint64_t> bits_;
  std::vector<Node> words_;  ///< those that are not zero
};

/// Gustavson's product: one pass counts each row's entries, and another sums them in a dense accumulator.
SparseRows sparse_times_sparse(const SparseRows& left, const SparseRows& right, Index width) {
  const auto each_term = [&](Index row, const auto& visit) {
    for (Index entry = left.offsets[row]; entry < left.offsets[row + 1]; ++entry) {
      if (entry + 4 < left.entries()) __builtin_prefetch(right.row(left.columns[entry + 4]).data());
      const auto [begin, end] = right.range(left.columns[entry]);
      for (Index at = begin; at < end; ++at) visit(right.columns[at], left.value(entry) * right.value(at));
    }
  };
  SparseRows out;
  out.offsets.assign(left.rows() + 1, 0);
  parallel_ranges(left.rows(), [&](Range rows, int /*thread*/) {
    RowPattern columns(width);
    for (Index row = rows.begin; row < rows.end; ++row) {
      each_term(row, [&](Node column, float /*term*/) { columns.add(column); });
      columns.drain([&](Node /*column*/) { ++out.offsets[row + 1]; });
    }
  });
  lengths_to_offsets(out.offsets);
  out.make_room(true);
  parallel_ranges(left.rows(), [&](Range rows, int /*thread*/) {
    RowPattern columns(width);
    std::vector<float> sums(width);
    for (Index row = rows.begin, at = out.offsets[row]; row < rows.end; ++row) {
      each_term(row, [&](Node column, float term) {
        columns.add(column);
        sums[column] += term;
      });
      columns.drain([&](Node column) {
        out.columns[at] = column;
        out.values[at++] = std::exchange(sums[column], 0.0F);
      });
    }
  });
  return out;
}

}  // namespace

Convolution::Convolution(const Comm& comm, const Dataset& dataset)
    : filter_(normalized_with_loops(comm, dataset)), product_(comm, dataset.nodes.partition, filter_) {}

Matrix<float> Convolution::operator()(View<const float> rows) {
  Matrix<float> factor(product_.height(), rows.cols);
  factor.slice({0, rows.rows}).copy_from(rows);
  Matrix<float> out(rows.rows, rows.cols);
  product_.multiply(factor.view(), out.view(), [](Range /*tile*/, int /*thread*/) {});
  return out;
}

Features Convolution::operator()(const Features& features) {
  Features out{features.dim, features.is_sparse};
  if (features.is_sparse) {
    out.sparse = sparse_times_sparse(product_.matrix(), product_.with_halo(features.sparse), features.dim);
  } else {
    out.dense = (*this)(features.dense);
  }
  return out;
}

}  // namespace krein
