#include "train/assessment.hpp"

#include "eval/protocol.hpp"
#include "rank/lists.hpp"
#include "rank/ranking.hpp"

namespace krein {

void assess_links(const Comm& comm, const Model& model, const Dataset& dataset, const HeldOut& held,
                  std::shared_ptr<const Paths> paths, std::map<std::string, Metrics>& metrics) {
  const Plan& plan = model.plan;
  const bool has_test = comm.any(held.test.entries() > 0);
  if (plan.final_queries == 0 || (!has_test && metrics.contains("valid"))) return;
  const Role role = has_test ? Role::kTest : Role::kTrain;
  RankingTask task = ranking_task(comm, plan.protocol, dataset, held, role, plan.final_queries);
  task.itemizes = true;
  Metrics& found = metrics[name_of(role)];
  if (!has_test || !plan.has_ranker) {
    found = measure(comm, model.embedding(), task);
    return;
  }
  if (!paths) paths = model.paths(comm, dataset);
  found =
      model.ranker.is_fitted()
          ? Ranking(comm, model.ranker, *model.featurizer(comm, dataset, model.outputs, paths), dataset).measure(task)
          : measure(comm, model.embedding(), task);
  found.values.merge(measure_counting(comm, *paths, dataset.nodes.partition, task).values);
}

void assess_labels(const Comm& comm, const Predictions& predictions, const Dataset& dataset,
                   std::map<std::string, Metrics>& metrics) {
  for (const Role role : kRoles) {
    const LabelMetrics labels = measure_labels(comm, predictions, dataset, role);
    if (labels.nodes == 0) continue;
    Metrics& found = metrics.try_emplace(name_of(role), Metrics{.queries = labels.nodes}).first->second;
    found.values["accuracy"] = labels.accuracy;
    if (predictions.multiple) found.values["micro_f1"] = labels.micro_f1;
  }
}

}  // namespace krein
