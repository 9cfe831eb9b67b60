#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/stopwatch.hpp"
#include "eval/format.hpp"
#include "eval/protocol.hpp"
#include "query/input.hpp"
#include "query/results.hpp"
#include "query/verbs.hpp"
#include "rank/lists.hpp"

namespace krein::query {
namespace {

Role role_named(std::string_view name) {
  for (const Role role : kRoles) {
    if (name == krein::name_of(role)) return role;
  }
  fail("--split {}: expected train, valid or test", name);
}

void check(const EvaluateRequest& request) {
  if (request.queries.value_or(0) < 0) fail("--queries {}: expected a count, or 0 for all", *request.queries);
  if (request.split.empty()) return;
  role_named(request.split);
  if (is_given(request.edges)) fail("--split and --edges both say which edges to rank; give one");
}

/// Unless told, all that fit in some tens of seconds of one core.
Index most_queries(const EvaluateRequest& request, const Model& model) {
  constexpr Index kMultiplyAdds = 3'000'000'000'000;
  if (request.queries) return *request.queries == 0 ? kMaxNodes : *request.queries;
  return std::max<Index>(1000, kMultiplyAdds / (model.nodes.total() * (model.similarity->shape.lifted + 30)));
}

/// Unless told, the last role that has edges.
Role role_to_evaluate(const Comm& comm, const EvaluateRequest& request, const HeldOut& held) {
  if (!request.split.empty()) return role_named(request.split);
  if (comm.any(held.test.entries() > 0)) return Role::kTest;
  return comm.any(held.valid.entries() > 0) ? Role::kValid : Role::kTrain;
}

/// Takes out the edges that the model was trained on, and counts them.
Index drop_trained(const Comm& comm, SparseRows& listed, const Dataset& trained) {
  std::vector<bool> is_new;
  for (Index row = 0; row < listed.rows(); ++row) {
    for (Index entry = listed.offsets[row]; entry < listed.offsets[row + 1]; ++entry) {
      is_new.push_back(
          !holds(linked_to(trained.links(), row, trained.relation_at(listed, entry)), listed.columns[entry]));
    }
  }
  listed.keep_entries([&](Index entry) { return is_new[entry]; });
  return comm.sum<Index>(std::ranges::count(is_new, false)) / (trained.directed ? 1 : 2);
}

/// Triples that the model cannot be asked about stay in the count, from both ends; of a sample, in proportion.
void count_unknown(const Comm& comm, const ListedEdges& listed, RankingTask& task) {
  Index asked = 0;
  for (Index query = 0; query < task.all().end; ++query) asked += std::ssize(task.wanted_by(query));
  const double each = 2 * (task.sampled ? real(comm.sum(asked)) / real(comm.sum(listed.edges.entries())) : 1);
  for (const Index count : listed.unknown_by_relation) task.misses.push_back(each * real(count));
  task.misses.push_back(each * real(listed.unknown) - std::reduce(task.misses.begin(), task.misses.end()));
}

}  // namespace

Measurement evaluate(const ServedModel& served, const EvaluateRequest& request) {
  check(request);

  const Comm& comm = served.comm;
  const Model& model = served.model;
  const auto& [dataset, held] = served.graph();
  const Index most = most_queries(request, model);
  std::string split = "held-out";
  ListedEdges listed;
  RankingTask task;
  Json facts;
  std::string left_out;
  if (is_given(request.edges)) {
    listed = read_edges(comm, request.edges, model);
    const Index trained = drop_trained(comm, listed.edges, dataset);
    facts = {{"training_edges", trained}, {"unknown_edges", listed.unknown}};
    left_out = fmt::format("; left out {} training edges{} {} with unknown ids", format_count(trained),
                           model.relations.any() ? ", and counted as misses" : " and", format_count(listed.unknown));
    task = ranking_task(comm, model.plan.protocol, dataset, held, listed.edges, most);
    if (model.relations.any()) count_unknown(comm, listed, task);
  } else {
    const Role role = role_to_evaluate(comm, request, held);
    split = krein::name_of(role);
    task = ranking_task(comm, model.plan.protocol, dataset, held, role, most);
  }

  task.itemizes = true;
  const Stopwatch watch;
  // The ranker has learned from the training and the validation edges, and counting would follow them.
  const bool is_unseen = split != "train" && !(split == "valid" && model.plan.has_ranker);
  if (!is_unseen && request.by == "ranker")
    fail("--by ranker: it has learned from the {} edges; ask about others", split);
  Metrics metrics = served.uses_ranker(request.by) && is_unseen ? served.ranking().measure(task)
                                                                : measure(comm, model.embedding(), task);
  if (split != "train" && !model.plan.protocol.holds_out_nodes && !task.measures_error)
    metrics.values.merge(measure_counting(comm, *served.paths(), model.nodes.partition, task).values);
  if (metrics.queries == 0) fail("there are no {} edges to rank{}", split, left_out);
  facts["seconds"] = watch.seconds();
  Measurement result = published(split, metrics);
  Json json = Json::parse(result.json);
  json.update(facts);
  result.json = json.dump();
  result.text += left_out;
  return result;
}

}  // namespace krein::query
