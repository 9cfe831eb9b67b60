#pragma once

#include <functional>

#include "eval/metrics.hpp"
#include "krein/requests.hpp"
#include "query/served.hpp"
#include "run/export.hpp"

// The questions that a trained model answers; docs/queries.md says what they mean. All are collective.
namespace krein::query {

void neighbors(const ServedModel& served, const NeighborsRequest& request,
               const std::function<void(const NeighborsResult&)>& sink);

void score(const ServedModel& served, const ScoreRequest& request, const std::function<void(const ScoreResult&)>& sink);

Measurement evaluate(const ServedModel& served, const EvaluateRequest& request);

ExportTarget export_target(const ServedModel& served, const ExportRequest& request);
EmbedResult embed(const ServedModel& served, const EmbedRequest& request);

}  // namespace krein::query
