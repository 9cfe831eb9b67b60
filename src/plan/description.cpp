#include "plan/description.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/log.hpp"
#include "core/parallel.hpp"
#include "graph/arcs.hpp"
#include "plan/plan.hpp"

namespace krein {

void describe_plan(const Comm& comm, const Settings& s, const Dataset& dataset, const HeldOut& held) {
  const auto amount = [&](Role role, const SparseRows& edges) {
    std::string count = format_count(comm.sum(edges.entries()) / (dataset.directed ? 1 : 2)) +
                        (dataset.relations.any() ? " triples" : " edges");
    if (*s.split.kind != "nodes") return count;
    return fmt::format("{} nodes with {}", format_count(comm.sum<Index>(std::ranges::count(dataset.roles, role))),
                       count);
  };
  if (*s.split.kind != "nodes" && !comm.any(held.valid.entries() + held.test.entries() > 0)) {
    note("held out: nothing");
  } else {
    const std::string valid = amount(Role::kValid, held.valid);
    const std::string test = amount(Role::kTest, held.test);
    note("held out: {} for validation{}{}", valid, *s.split.rejoin ? ", until the cooldown" : "",
         comm.any(held.test.entries() > 0) ? "; " + test + " for testing" : "");
  }
  if (!s.takes_steps()) return;
  if (s.walks() && is_table(s.model)) {
    const auto isolated = comm.sum<Index>(std::ranges::count(total_degrees(comm, dataset), 0.0));
    if (isolated > 0) note("isolated: {} nodes, which learn only that they link to nothing", format_count(isolated));
  }
  note("model: {}{}, {} in {} dimensions{}{}, {} loss{}", *s.model.encoder,
       s.model.hidden->empty() ? "" : fmt::format(" {}", *s.model.hidden), *s.model.similarity, *s.model.dim,
       *s.model.context ? " with context vectors" : "",
       s.model.relations.is_set() ? ", " + *s.model.relations + " relations" : "", *s.loss.kind,
       s.model.ranker.is(true) ? ", and a ranker" : "");
  note("training: up to {} steps of {} {} with {} negatives, rate {}{}, on {} x {} threads",
       format_count(*s.train.steps), format_count(*s.sample.batch), s.walks() ? "walks" : "edges", *s.sample.negatives,
       *s.train.rate, is_table(s.model) ? "" : ", " + *s.train.precision, comm.size(), thread_count());
}

}  // namespace krein
