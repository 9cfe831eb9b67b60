#pragma once

#include "comm/comm.hpp"
#include "core/sparse.hpp"

namespace krein {

// How much an edge counts, where weights are to order edges rather than to be estimated. All are collective.

/// Replaces each weight by 0.1 / c + c log(1 + x / c), where x is its ratio to the geometric mean of all. Their order
/// stays, yet the heaviest of a heavy tail cannot take all the draws, nor the lightest get none. In a sparse graph it
/// matters most which edges there are, and c is about 1; the denser it is, the more the weights are all that it says,
/// and c rises to 200.
void temper_weights(const Comm& comm, SparseRows& edges);

/// Halves an edge's weight for each half-life that it is older than the newest, down to a twentieth, so that a node
/// whose edges are all old still learns from them.
void fade_weights(const Comm& comm, const SparseRows& ages, double half_life, SparseRows& edges);

float least_age(const Comm& comm, const SparseRows& ages);

}  // namespace krein
