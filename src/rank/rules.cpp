#include "rank/rules.hpp"

namespace krein {
namespace {

/// A rule needs this many paths that bear it out, and is doubted as if so many more had not.
constexpr float kLeastHits = 2;
constexpr float kDoubt = 5;
constexpr float kLeastConfidence = 0.002F;

/// With `PathKinds::kMost`, this bounds the memory and the time for one relation.
constexpr Index kKindsPerExample = 2048;

struct Trials {
  float paths = 0;
  float hits = 0;
  float chance = 0;
  float chance_of_hits = 0;
  bool is_kept = false;
  bool goes_on = false;

  float confidence() const { return hits >= kLeastHits ? hits / (paths + kDoubt) : 0; }
};

}  // namespace

Rules::Rules(const TripleGraph& graph, Relation relation) {
  PathKinds seen(kKindsPerExample * std::ssize(graph.examples(relation)));
  std::vector<Trials> trials(1);
  const auto extend = [&](Index shorter, Relation last) {
    const Index kind = seen.add(shorter, last);
    if (kind == std::ssize(trials)) trials.emplace_back();
    __builtin_prefetch(trials.data() + std::max<Index>(kind, 0));
    return PathSpreader::Extension{kind, true};
  };
  // No path of several steps has the triple that it ends at, so each is judged as if that were missing.
  PathSpreader spreader(graph);
  for (const Node head : graph.examples(relation)) {
    const std::span<const Node> tails = graph.tails(head, relation);
    spreader.spread(head, extend, [&](Index steps, const PathSpreader::Fan& fan, Node end) {
      Trials& tried = trials[fan.kind];
      const bool hits = holds(tails, end) && (steps > 1 || seen.last(fan.kind) != relation);
      tried.paths += 1;
      tried.chance += fan.chance;
      tried.hits += hits ? 1 : 0;
      tried.chance_of_hits += hits ? fan.chance : 0;
    });
  }

  for (Index kind = std::ssize(trials) - 1; kind > 0; --kind) {
    Trials& tried = trials[kind];
    tried.is_kept = tried.goes_on || tried.confidence() >= kLeastConfidence;
    trials[seen.shorter(kind)].goes_on |= tried.is_kept;
  }
  std::vector<Index> numbers(trials.size(), 0);
  kinds_ = PathKinds(std::ranges::count(trials, true, &Trials::is_kept));
  rules_.resize(1);
  for (Index kind = 1; kind < std::ssize(trials); ++kind) {
    const Trials& tried = trials[kind];
    const Index shorter = numbers[seen.shorter(kind)];
    numbers[kind] = tried.is_kept && shorter >= 0 ? kinds_.add(shorter, seen.last(kind)) : -1;
    if (numbers[kind] < 0) continue;
    rules_.push_back({tried.confidence(), tried.chance_of_hits / (tried.chance + 1), tried.goes_on});
  }
}

}  // namespace krein
