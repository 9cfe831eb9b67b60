#include "train/calibration.hpp"

#include "core/log.hpp"
#include "rank/fitting.hpp"

namespace krein {
namespace {

/// Halves or doubles the first tower's share for as long as that ranks the held-out edges better. At the least share
/// it only orders what the other knows nothing of, which are the new nodes.
Metrics choose_share(const Comm& comm, Model& model, const Embedding& embedding, const RankingTask& task,
                     const std::optional<Metrics>& valid) {
  constexpr float kLeast = 1.0F / 64;
  constexpr float kMost = 8;
  float& share = model.towers.shares(0, 0);
  const auto measure_at = [&](float value) {
    share = value;
    model.towers.refresh();
    return measure(comm, embedding, task);
  };
  const float first = share;
  float chosen = first;
  Metrics best = valid ? *valid : measure_at(first);
  if (!best.values.contains(model.plan.validation.metric)) return {};
  for (const float factor : {0.5F, 2.0F}) {
    while (chosen * factor >= kLeast && chosen * factor <= kMost) {
      Metrics next = measure_at(chosen * factor);
      if (!Metrics::is_better(model.plan.validation.metric, next, best)) break;
      best = std::move(next);
      chosen *= factor;
    }
    if (chosen != first) break;
  }
  share = chosen;
  model.towers.refresh();
  note("hybrid: the network's score counts {:g} times the table's", share);
  return best;
}

}  // namespace

Calibration fit_to_held_out(const Comm& comm, Model& model, const Dataset& dataset, const HeldOut& held,
                            const std::optional<Metrics>& valid) {
  const Plan& plan = model.plan;
  if (!model.towers.are_several() && !plan.has_ranker) return {};
  const View<const float> outputs = model.towers.encode_owned();
  const auto task = [&](Index most) { return ranking_task(comm, plan.protocol, dataset, held, Role::kValid, most); };
  Metrics metrics;
  if (model.towers.are_several())
    metrics = choose_share(comm, model, model.embedding(dataset.nodes.partition, outputs),
                           task(plan.validation.queries), valid);
  if (!plan.has_ranker) return {metrics, nullptr};

  // It learns once, so it can afford what several validations would cost; its few hundred weights gain little from
  // more.
  const Index queries = std::clamp<Index>(16 * plan.validation.queries, 4000, kMostLists);
  const std::shared_ptr<const Paths> paths = model.paths(comm, dataset);
  Metrics ranked = fit_ranker(comm, model.ranker, *model.featurizer(comm, dataset, outputs, paths), task(queries),
                              plan.protocol.seed);
  metrics.values.merge(ranked.values);
  return {metrics, paths};
}

}  // namespace krein
