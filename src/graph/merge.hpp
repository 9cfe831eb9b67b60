#pragma once

#include "core/sparse.hpp"

// Unions of edges or triples, row by row.

namespace krein {

/// Adds edges that the rows lack. It allocates nothing after `make_room`.
void merge_into(SparseRows& rows, const SparseRows& added);
void make_room(SparseRows& rows, const SparseRows& added);

SparseRows merge_edges(const SparseRows& first, const SparseRows& second);

/// The triples of both, each once. Either may have no rows.
SparseRows merge_triples(const SparseRows& first, const SparseRows& second);

}  // namespace krein
