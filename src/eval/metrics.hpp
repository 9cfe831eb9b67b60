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
///   mse     mean over edges of (score - weight)^2, under the Gaussian loss
struct Metrics {
  std::map<std::string, double> values;  ///< empty if there was nothing to ask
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
  bool sampled = false;
  bool measures_error = false;
};

/// Exact for the question's queries, over all ranks. Collective.
Metrics measure(const Comm& comm, const Embedding& embedding, const Question& question);

}  // namespace krein
