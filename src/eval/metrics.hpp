#pragma once

#include <functional>
#include <map>
#include <string>

#include "eval/embedding.hpp"
#include "eval/task.hpp"

namespace krein {

/// How well a model ranks some edges. The rivals of an edge i -> j are the candidates that are neither i nor known to
/// be its neighbours.
///
///   auc     mean over nodes of the share of (edge, rival) pairs in the right order, ties counting half; 0 to 100
///   rank    mean over edges of 1 + the rivals that score at least as high
///   map     mean over nodes of the average precision
///   mrr     mean over edges of 1 / rank
///   hits10  share of edges with a rank of at most 10; triples have hits1 and hits3 too
///   recall20, ndcg20  means over nodes of the share of their edges among the best 20 of those and the rivals, and of
///           the discounted gain of these over that of the best order
///   mse      mean over edges of (score - weight)^2, under the Gaussian loss
///
/// A triple is two edges, one from each end, and a node under each relation counts as a node. Its rivals are the nodes
/// of that relation's types, itself among them, that are not known to make a true triple.
struct Metrics {
  std::map<std::string, double> values;  ///< without those of ranks if no query had a rival
  Index queries = 0;
  bool sampled = false;  ///< whether the queries were only some of the nodes that have such edges
  std::map<std::string, std::map<std::string, double>> by_relation{};  ///< the means over edges, and their `triples`

  static bool higher_is_better(std::string_view name) { return name != "rank" && name != "mse"; }
  static bool is_better(const std::string& name, const Metrics& first, const Metrics& second) {
    return higher_is_better(name) ? first.values.at(name) > second.values.at(name)
                                  : first.values.at(name) < second.values.at(name);
  }
};

/// A row of nodes and their scores for each of this rank's queries of a task's part.
using FirstLists = std::function<SparseRows(const RankingTask& part)>;

/// Exact for the task's queries, over all ranks. The nodes of `first` come before all other candidates. Collective.
Metrics measure(const Comm& comm, const Embedding& embedding, const RankingTask& task, const FirstLists& first = {});

/// The metrics that such lists alone decide, each under `prefix` and its name. Collective.
Metrics measure_lists(const Comm& comm, const RankingTask& task, const SparseRows& lists, const std::string& prefix);

}  // namespace krein
