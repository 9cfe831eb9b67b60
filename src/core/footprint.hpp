#pragma once

#include <span>

#include "core/sparse.hpp"

namespace krein {

/// An estimate of one rank's bytes at the peak of training, to which each part adds its own. Sizes are doubles, since
/// settings that are to be refused would overflow an integer.
struct Footprint {
  static constexpr double kNumber = sizeof(float);
  static constexpr double kPerSlot = 56;  ///< its node, its row's address, its weights and its cells in `Groups`

  double graph = 0;       ///< ids, edges and labels, which are loaded already
  double features = 0;    ///< likewise
  double model = 0;       ///< its share of the vectors, and of the optimizer's and the samplers' state
  double batch = 0;       ///< its share of a step
  double replicated = 0;  ///< what more ranks do not divide: a network's weights, and each thread's block
  double adjacency = 0;   ///< its share of its host's copies of the whole graph, for walks and the ranker

  double loaded() const { return graph + features; }
  double total() const { return loaded() + model + batch + replicated + adjacency; }
};

constexpr double real(Index count) { return static_cast<double>(count); }

template <class... Lists>
double bytes_of(const Lists&... lists) {
  return static_cast<double>((std::span(lists).size_bytes() + ...));
}

inline double bytes_of(const SparseRows& rows) { return bytes_of(rows.offsets, rows.columns, rows.values); }

}  // namespace krein
