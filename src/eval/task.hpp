#pragma once

#include <functional>
#include <vector>

#include "eval/embedding.hpp"
#include "graph/dataset.hpp"

namespace krein {

/// Adds a row of what a query must not find: what any of the `known` lists has in `row`, under the relation if there is
/// one, and otherwise the node itself too.
void add_excluded(Node node, std::optional<Relation> relation, std::span<const SparseRows* const> known, Index row,
                  SparseRows& excluded);

/// What to rank. The lists have a row for each of this rank's nodes, of edges or of triples.
struct RankingTask {
  const SparseRows* wanted = nullptr;
  std::vector<const SparseRows*> known;  ///< further edges that are no rivals
  Buffer<Node> queries{};                ///< rows that have wanted edges
  Buffer<Node> candidates{};             ///< rows, ascending
  Range targets{};                       ///< the nodes from the candidates' first type to their last
  bool sampled = false;
  bool measures_error = false;
  const Dataset* graph = nullptr;

  // Where the graph has relations.
  Buffer<Relation> relations{};  ///< of each query
  bool itemizes = false;         ///< whether each relation is to have figures of its own
  /// Further wanted edges, over all ranks, that the model cannot be asked about: none, or those of each of its
  /// relations' names and then the rest.
  std::vector<double> misses{};

  bool is_typed() const { return graph != nullptr && graph->relations.any(); }
  Range all() const { return {0, std::ssize(queries)}; }

  std::optional<Relation> relation(Index query) const {
    return is_typed() ? std::optional(relations[query]) : std::nullopt;
  }

  /// What one of the lists has for a query, ascending.
  std::span<const Node> row_in(const SparseRows& edges, Index query) const {
    return linked_to(edges, queries[query], relation(query));
  }
  std::span<const Node> wanted_by(Index query) const { return row_in(*wanted, query); }

  /// For each of some queries, ascending: its known neighbours, and itself unless there are relations.
  SparseRows excluded(Index first_node, Range some) const;

  Matrix<float> vectors(const Embedding& embedding, Range some) const {
    return query_vectors(embedding, row_pointers(embedding.source, std::span(queries).subspan(some.begin, some.size())),
                         some_of(relations, some));
  }

  /// Adds the queries of a row: one for each relation that it has wanted edges of.
  void add_queries_of(Node row);
  void append_queries_of(const RankingTask& other);
  void keep_queries(const std::function<bool(Index query)>& keeps);
  RankingTask without_queries() const;

  /// Relations that lead to different types of nodes have different candidates. Calls `visit` with a task for each
  /// such set of types, as often on every rank.
  void each_part(const std::function<void(const RankingTask& part)>& visit) const;
};

}  // namespace krein
