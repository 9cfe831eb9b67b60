#pragma once

#include <map>
#include <string>

#include "eval/embedding.hpp"

namespace krein {

/// How well a model ranks some edges. The rivals of an edge i -> j are the candidates that are neither i nor known to
/// be its neighbours.
///
///   auc     mean over nodes of the share of (edge, rival) pairs in the right order, ties counting half; 0 to 100
///   rank    mean over edges of 1 + the rivals that score at least as high
///   map     mean over nodes of the average precision
///   mrr     mean over edges of 1 / rank
///   hits10  share of edges with a rank of at most 10
///   recall20, ndcg20  means over nodes of the share of their edges among the best 20 of those and the rivals, and of
///           the discounted gain of these over that of the best order
///   mse      mean over edges of (score - weight)^2, under the Gaussian loss
struct Metrics {
  std::map<std::string, double> values;  ///< without those of ranks if no query had a rival
  Index queries = 0;
  bool sampled = false;  ///< whether the queries were only some of the nodes that have such edges

  static bool higher_is_better(std::string_view name) { return name != "rank" && name != "mse"; }
  static bool is_better(const std::string& name, const Metrics& first, const Metrics& second) {
    return higher_is_better(name) ? first.values.at(name) > second.values.at(name)
                                  : first.values.at(name) < second.values.at(name);
  }
};

/// What to rank. The lists have a row for each of this rank's nodes.
struct Question {
  const SparseRows* wanted;
  std::vector<const SparseRows*> known;  ///< further edges that are no rivals
  Buffer<Node> queries;                  ///< rows that have wanted edges
  Buffer<Node> candidates;               ///< rows, ascending
  Range targets;                         ///< all nodes of the candidates' type
  bool sampled = false;
  bool measures_error = false;

  /// For each query, ascending: itself and its known neighbours.
  SparseRows excluded(Index first_node) const;
};

/// Exact for the question's queries, over all ranks. With `first`, which has a row of nodes and their scores for each
/// of this rank's queries, those come before all other candidates. Collective.
Metrics measure(const Comm& comm, const Embedding& embedding, const Question& question,
                const SparseRows* first = nullptr);

/// The metrics that such lists alone decide, each under `prefix` and its name. Collective.
Metrics measure_lists(const Comm& comm, const Question& question, const SparseRows& lists, const std::string& prefix);

}  // namespace krein
