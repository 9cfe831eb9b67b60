#pragma once

#include <functional>

#include "eval/embedding.hpp"

namespace krein {

/// What one rank asks and offers in a search.
struct Search {
  View<const float> queries;  ///< source vectors
  SparseRows excluded;        ///< for each query, ascending nodes that it must not find
  Buffer<Node> candidates;    ///< rows of the embedding, ascending
  Index k = 0;
};

/// Takes some of this rank's queries, and for each a row of nodes and their scores, the best first.
using TopKSink = std::function<void(Range queries, const SparseRows& best)>;

/// The k candidates with the highest `exact_product` for each query, ties going to the lower node, so the answer does
/// not depend on ranks or threads. Tiles hold upper bounds, in bf16 where that pays, and only the few pairs whose bound
/// reaches a query's k-th best so far are computed exactly.
///
/// Calls `found` on all ranks together, for round after round of the queries in rank order. Collective.
void top_k(const Comm& comm, const Embedding& embedding, const Search& search, const TopKSink& found);

}  // namespace krein
