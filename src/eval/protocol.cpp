#include "eval/protocol.hpp"

#include <algorithm>

#include "core/random.hpp"
#include "graph/arrivals.hpp"

namespace krein {
namespace {

/// For each of this rank's nodes, whether any of the task's edges ends there.
std::vector<bool> linked_rows(const Comm& comm, const Dataset& dataset, const RankingTask& task) {
  const Range owned = dataset.nodes.owned();
  std::vector<const SparseRows*> all = task.known;
  all.push_back(task.wanted);
  std::vector<bool> is_linked(owned.size());
  for (Index row = 0; row < owned.size(); ++row)
    is_linked[row] = std::ranges::any_of(all, [&](const SparseRows* edges) { return edges->degree(row) > 0; });
  if (!dataset.directed) return is_linked;

  for (const SparseRows* edges : all) {
    const Buffer<Index> arrivals = count_arrivals(comm, dataset.nodes.partition, *edges);
    for (Index row = 0; row < owned.size(); ++row) is_linked[row] = is_linked[row] || arrivals[row] > 0;
  }
  return is_linked;
}

template <class Asked, class Exists>
RankingTask with_queries(const Comm& comm, const Protocol& protocol, const Dataset& dataset, RankingTask task,
                         Index most_queries, const Asked& asked, const Exists& exists) {
  const Nodes& nodes = dataset.nodes;
  const std::vector<bool> is_linked = linked_rows(comm, dataset, task);
  task.targets = nodes.targets();
  task.graph = &dataset;
  // Both ends of a triple are asked about, and an unseen node is at least one of them.
  for (Node row = 0; row < nodes.owned().size(); ++row) {
    const bool is_target = task.is_typed() || nodes.targets().contains(nodes.owned().begin + row);
    const bool is_source = nodes.sources().contains(nodes.owned().begin + row);
    if (task.is_typed() || (is_source && asked(row))) task.add_queries_of(row);
    if (is_target && exists(row) && is_linked[row]) task.candidates.push_back(row);
  }

  const Partition all(comm, std::ssize(task.queries));
  task.sampled = all.total() > most_queries;
  if (task.sampled) {
    const Permutation shuffled(all.total(), Random(protocol.seed, Purpose::kQueries));
    task.keep_queries([&](Index query) { return shuffled(all.owned().begin + query) < most_queries; });
  }
  task.measures_error = protocol.measures_error;
  return task;
}

}  // namespace

RankingTask ranking_task(const Comm& comm, const Protocol& protocol, const Dataset& dataset, const HeldOut& held,
                         Role role, Index most_queries) {
  std::vector<const SparseRows*> edges{&dataset.links(), &held.valid, &held.test};
  const SparseRows* wanted = edges[static_cast<size_t>(role)];
  edges.resize(static_cast<size_t>(role));
  const bool by_node = protocol.holds_out_nodes;
  return with_queries(
      comm, protocol, dataset, {wanted, edges}, most_queries,
      [&](Node row) { return !by_node || dataset.roles[row] == role; },
      [&](Node row) { return dataset.roles[row] <= role; });
}

RankingTask ranking_task(const Comm& comm, const Protocol& protocol, const Dataset& dataset, const HeldOut& held,
                         const SparseRows& wanted, Index most_queries) {
  const auto always = [](Node /*row*/) { return true; };
  return with_queries(comm, protocol, dataset, {&wanted, {&dataset.links(), &held.valid, &held.test}}, most_queries,
                      always, always);
}

}  // namespace krein
