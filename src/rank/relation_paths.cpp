#include "rank/relation_paths.hpp"

#include <bit>
#include <cmath>

#include "core/counting_sort.hpp"
#include "core/footprint.hpp"

namespace krein {
namespace {

/// Of each step of the paths from one origin.
constexpr Index kMostStops = 128;
constexpr Index kMostEdges = 2000;

/// The examples that the relations share by their triples, and the fewest and most of one. Raising rare relations to
/// the fewest may take as many again.
constexpr double kExamples = 30000;
constexpr double kFewestExamples = 60;
constexpr double kMostExamples = 3000;

/// Calls `visit(head, relation, tails)` for this rank's triples.
template <class Visit>
void each_owned(const Dataset& dataset, const Visit& visit) {
  for (Index row = 0; row < dataset.triples.rows(); ++row)
    each_relation(dataset.triples, row, std::bind_front(visit, static_cast<Node>(dataset.nodes.owned().begin + row)));
}

}  // namespace

TripleGraph::TripleGraph(const Comm& comm, const Dataset& dataset)
    : whole_(comm, dataset.nodes.partition, dataset.triples, dataset.triples.values),
      facts_(dataset.relations.count()) {
  each_owned(dataset, [&](Node head, Relation relation, std::span<const Node> tails) {
    facts_[relation].triples += std::ssize(tails);
    facts_[relation].heads += 1;
    facts_[relation].loops += holds(tails, head) ? 1 : 0;
  });
  comm.all_reduce(std::span(reinterpret_cast<Index*>(facts_.data()), 3 * facts_.size()));

  const auto all = real(std::ssize(whole_.columns));
  const double mean_degree = std::max(2.0, all / real(whole_.nodes()));
  depth_ = std::clamp(static_cast<int>(std::lround(std::log(real(kMostEdges)) / std::log(mean_degree))) + 1, 3, 5);

  struct Example {
    Relation relation;
    Node head;
  };
  Buffer<Example> own;
  each_owned(dataset, [&](Node head, Relation relation, std::span<const Node> tails) {
    const auto triples = real(facts_[relation].triples);
    const double wanted =
        std::clamp(kExamples * triples / all, std::min(kFewestExamples, kExamples / real(relations())), kMostExamples);
    if (Random(Purpose::kQueries, relation, head).uniform() * triples < wanted * real(std::ssize(tails)))
      own.push_back({relation, head});
  });
  const Buffer<Example> drawn = comm.concatenate(own);
  examples_.columns.resize(drawn.size());
  examples_.offsets = counting_sort(
      relations(), std::ssize(drawn), [&](Index i) { return drawn[i].relation; },
      [&](Index i, Index place) { examples_.columns[place] = drawn[i].head; });
}

void PathSpreader::keep_likeliest_stops(Index first) {
  if (std::ssize(stops_) - first <= kMostStops) return;
  const auto end = stops_.begin() + first + kMostStops;
  std::ranges::nth_element(stops_.begin() + first, end, stops_.end(), std::greater(), &Stop::chance);
  stops_.erase(end, stops_.end());
}

void PathSpreader::keep_likeliest_fans() {
  Index edges = 0;
  for (const Fan& fan : fans_) edges += std::ssize(fan.tails);
  if (edges <= kMostEdges) return;
  // Chances are sorted by their exponent and first three bits.
  constexpr Index kGrades = 256;
  const auto grade_of = [&](Index fan) {
    const Index below_one = std::bit_cast<std::int32_t>(1.0F) - std::bit_cast<std::int32_t>(fans_[fan].chance);
    return std::min(below_one / (1 << 20), kGrades - 1);
  };
  sorted_.resize(fans_.size());
  counting_sort(kGrades, std::ssize(fans_), grade_of, [&](Index fan, Index place) { sorted_[place] = fans_[fan]; });
  fans_.clear();
  for (Index room = kMostEdges; const Fan& fan : sorted_) {
    if (std::ssize(fan.tails) > room) continue;
    room -= std::ssize(fan.tails);
    fans_.push_back(fan);
  }
}

}  // namespace krein
