#include <cmath>

#include "core/log.hpp"
#include "io/lists.hpp"
#include "query/input.hpp"
#include "query/nodes.hpp"
#include "query/results.hpp"
#include "query/verbs.hpp"
#include "run/likelihood.hpp"

namespace krein::query {

void score(const Served& served, const ScoreRequest& request, const std::function<void(const ScoreResult&)>& sink) {
  const Comm& comm = served.comm;
  const Model& model = served.model;
  const bool is_ranked = served.uses_ranker(request.by);
  const std::string_view estimand = request.estimates && !is_ranked ? estimand_of(model) : "";
  Index undefined = 0;
  read_pairs(comm, request.pairs, served.lists, [&](const Ids& sources, const Ids& targets) {
    const std::string origin = name_of(request.pairs, "score");
    const Buffer<Node> from = require_on_side(served, sources, io::Side::kSource, origin);
    const Buffer<Node> to = require_on_side(served, targets, io::Side::kTarget, origin);
    Buffer<Arc> pairs(from.size());
    std::ranges::transform(from, to, pairs.begin(), [](Node source, Node target) { return Arc{source, target}; });

    const Buffer<float> scores =
        is_ranked ? served.ranking().score(pairs) : score_pairs(comm, model.embedding(), pairs);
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
