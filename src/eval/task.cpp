#include "eval/task.hpp"

#include <algorithm>
#include <set>

namespace krein {

void add_excluded(Node node, std::optional<Relation> relation, std::span<const SparseRows* const> known, Index row,
                  SparseRows& excluded) {
  if (!relation) excluded.add(node);
  for (const SparseRows* links : known)
    std::ranges::copy(linked_to(*links, row, relation), std::back_inserter(excluded.columns));
  excluded.end_row_sorted();
}

SparseRows RankingTask::excluded(Index first_node, Range some) const {
  SparseRows lists;
  for (Index query = some.begin; query < some.end; ++query)
    add_excluded(static_cast<Node>(first_node + queries[query]), relation(query), known, queries[query], lists);
  return lists;
}

void RankingTask::add_queries_of(Node row) {
  if (!is_typed() && wanted->degree(row) > 0) queries.push_back(row);
  if (!is_typed()) return;
  each_relation(*wanted, row, [&](Relation relation, std::span<const Node> /*tails*/) {
    queries.push_back(row);
    relations.push_back(relation);
  });
}

void RankingTask::append_queries_of(const RankingTask& other) {
  queries.insert(queries.end(), other.queries.begin(), other.queries.end());
  relations.insert(relations.end(), other.relations.begin(), other.relations.end());
}

void RankingTask::keep_queries(const std::function<bool(Index)>& keeps) {
  Index kept = 0;
  for (Index query = 0; query < all().end; ++query) {
    if (!keeps(query)) continue;
    if (is_typed()) relations[kept] = relations[query];
    queries[kept++] = queries[query];
  }
  queries.resize(kept);
  if (is_typed()) relations.resize(kept);
}

RankingTask RankingTask::without_queries() const {
  RankingTask rest = *this;
  rest.queries.clear();
  rest.relations.clear();
  return rest;
}

void RankingTask::each_part(const std::function<void(const RankingTask&)>& visit) const {
  if (!is_typed() || graph->nodes.types.count() == 1) return visit(*this);
  const Nodes& nodes = graph->nodes;
  const std::vector<std::vector<int>>& tail_types = graph->relations.tail_types;
  for (const std::vector<int>& types : std::set(tail_types.begin(), tail_types.end())) {
    if (types.empty()) continue;
    RankingTask part = *this;
    part.keep_queries([&](Index query) { return tail_types[relations[query]] == types; });
    std::erase_if(part.candidates, [&](Node row) {
      return !std::ranges::binary_search(types, nodes.types.of(nodes.owned().begin + row));
    });
    part.targets = {nodes.of_type(types.front()).begin, nodes.of_type(types.back()).end};
    visit(part);
  }
}

}  // namespace krein
