#include <cmath>

#include "core/log.hpp"
#include "io/lists.hpp"
#include "query/input.hpp"
#include "query/nodes.hpp"
#include "query/relations.hpp"
#include "query/results.hpp"
#include "query/verbs.hpp"
#include "run/likelihood.hpp"

namespace krein::query {

void score(const ServedModel& served, const ScoreRequest& request,
           const std::function<void(const ScoreResult&)>& sink) {
  const Comm& comm = served.comm;
  const Model& model = served.model;
  const bool is_ranked = served.uses_ranker(request.by);
  const auto scores_of = [&](std::span<const Arc> pairs, std::span<const Relation> relations) {
    return is_ranked ? served.ranking().score(pairs, relations)
                     : score_pairs(comm, model.embedding(), pairs, relations);
  };
  if (model.relations.any()) {
    return read_triples(served, request.pairs, [&](const ReadTriples& read) {
      sink({read.heads, read.tails, scores_of(read.pairs, read.relations), {}, read.names});
    });
  }

  const std::string_view estimand = request.estimates && !is_ranked ? estimand_of(model) : "";
  Index undefined = 0;
  read_pairs(comm, request.pairs, served.lists, [&](const Ids& sources, const Ids& targets) {
    const Buffer<Arc> pairs = require_pairs(served, sources, targets, name_of(request.pairs, "score"));
    const Buffer<float> scores = scores_of(pairs, {});
    const Buffer<float> estimates = estimand.empty() ? Buffer<float>() : estimate(comm, model, pairs, scores);
    undefined += std::ranges::count_if(estimates, [](float value) { return std::isnan(value); });
    sink({sources, targets, scores, estimates});
  });
  if (undefined = comm.sum(undefined); undefined > 0) {
    note("The {} is nan for {} pairs that training never drew: a node with itself, or one held out or without edges",
         estimand, format_count(undefined));
  }
}

}  // namespace krein::query
