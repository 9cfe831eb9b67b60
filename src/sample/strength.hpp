#pragma once

#include "comm/comm.hpp"
#include "core/sparse.hpp"

namespace krein {

// How much an edge counts, where weights are to order edges rather than to be estimated. All are collective.

/// Replaces each weight by 0.03 + 16 log(1 + x / 16), where x is its ratio to the geometric mean of all. Their order
/// stays, and ordinary ratios nearly do, yet the heaviest of a heavy tail cannot take all the draws, nor the lightest
/// get none.
void temper_weights(const Comm& comm, SparseRows& edges);

/// Halves an edge's weight for each half-life that it is older than the newest, down to a twentieth, so that a node
/// whose edges are all old still learns from them.
void fade_weights(const Comm& comm, const SparseRows& ages, double half_life, SparseRows& edges);

float least_age(const Comm& comm, const SparseRows& ages);

}  // namespace krein
