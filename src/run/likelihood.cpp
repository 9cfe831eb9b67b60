#include "run/likelihood.hpp"

#include <cmath>

#include "graph/fetch.hpp"
#include "sample/edges.hpp"

namespace krein {

std::string_view estimand_of(const Model& model) {
  const TowerSpec& tower = model.plan.towers.front();
  if (model.exposure.cols == 0 || (model.data.is_weighted && tower.sampler.tempers_weights)) return {};
  if (tower.loss.name == "poisson") return "count";
  if (tower.loss.name != "logistic") return {};
  if (!model.data.is_weighted) return "probability";
  // The mean weight over the chance of no edge is neither.
  return tower.sampler.excludes_neighbors ? "" : "count";
}

Buffer<float> estimate(const Comm& comm, const Model& model, std::span<const Arc> pairs,
                       std::span<const float> scores) {
  const TowerSpec& tower = model.plan.towers.front();
  const Matrix<float> sources = fetch_rows(comm, model.nodes.partition, model.exposure, ends_of(pairs, &Arc::source));
  const Matrix<float> targets = fetch_rows(comm, model.nodes.partition, model.exposure, ends_of(pairs, &Arc::target));
  const bool is_symmetric = model.similarity->is_symmetric && !tower.has_context;
  const bool is_probability = estimand_of(model) == "probability";
  Buffer<float> estimates(pairs.size());
  for (Index i = 0; i < std::ssize(pairs); ++i) {
    double as_edge = 0;
    double as_negative = 0;
    const auto add = [&](std::span<const float> from, std::span<const float> to) {
      as_edge += from[Exposure::kPerWeight];
      as_negative += double{tower.loss.negative_weight} * from[Exposure::kAsAnchor] * to[Exposure::kAsNegative];
    };
    add(sources.row(i), targets.row(i));
    if (is_symmetric) add(targets.row(i), sources.row(i));
    double value = std::exp(double{tower.loss.scale} * scores[i]) * as_negative / as_edge;
    if (is_probability) value = tower.sampler.excludes_neighbors ? 1 / (1 + (1 / value)) : std::min(value, 1.0);
    const bool was_shown = as_negative > 0 && pairs[i].source != pairs[i].target;
    estimates[i] = was_shown ? static_cast<float>(value) : NAN;
  }
  return estimates;
}

}  // namespace krein
