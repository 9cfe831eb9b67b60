#include "sample/walker.hpp"

namespace krein {
namespace {

/// After this many rejections an exact draw is cheaper. Switching keeps the distribution, as each draw has it.
constexpr int kTrials = 24;

}  // namespace

Walker::Walker(const Comm& comm, const Dataset& dataset, double p, double q)
    : shares_(running_shares(dataset.edges)),
      graph_(comm, dataset.nodes.partition, dataset.edges, shares_),
      directed_(dataset.directed),
      back_(1 / p),
      away_(1 / q) {}

double Walker::share(Range row, Index entry) const {
  if (graph_.values.empty()) return 1 / static_cast<double>(row.size());
  return double{graph_.values[entry]} - (entry == row.begin ? 0 : graph_.values[entry - 1]);
}

double Walker::share_to(Node at, Node target) const {
  const std::span<const Node> row = graph_.row(at);
  const auto found = std::ranges::lower_bound(row, target);
  return found == row.end() || *found != target ? 0
                                                : share(graph_.range(at), graph_.offsets[at] + (found - row.begin()));
}

/// Rejection sampling under the roof max(1, 1/q), with the part of the step back that sticks out above it drawn
/// apart (KnightKing, Yang et al. 2019).
Node Walker::biased_step(Node previous, Node at, Random& random) const {
  const double roof = std::max(1.0, away_);
  const double floor = std::min(1.0, away_);
  double excess = 0;
  if (back_ > roof) {
    excess =
        (back_ - roof) * (directed_ || !graph_.values.empty() ? share_to(at, previous) : share(graph_.range(at), 0));
  }
  for (int trial = 0; trial < kTrials; ++trial) {
    const double height = random.uniform() * (roof + excess);
    if (height >= roof) return previous;
    const Node next = first_step(at, random);
    if (next == previous ? height < back_ : height < floor || holds(graph_.row(previous), next) == (away_ < 1))
      return next;
  }
  return exact_step(previous, at, random);
}

/// Weighs the three kinds of step exactly, in time that goes with the smaller of the two degrees.
Node Walker::exact_step(Node previous, Node at, Random& random) const {
  const bool previous_is_smaller = graph_.range(previous).size() < graph_.range(at).size();
  double near_share = 0;
  Index near_count = 0;
  Node near_choice = previous;
  for (const Node next : graph_.row(previous_is_smaller ? previous : at)) {
    if (!holds(graph_.row(previous_is_smaller ? at : previous), next)) continue;
    const double its_share = share_to(at, next);
    near_share += its_share;
    ++near_count;
    if (random.uniform() * near_share <= its_share) near_choice = next;
  }
  const double back_share = share_to(at, previous);
  const bool any_away = near_count + (holds(graph_.row(at), previous) ? 1 : 0) < graph_.range(at).size();
  const double away_share = any_away ? std::max(0.0, 1 - near_share - back_share) : 0;
  const double drawn = random.uniform() * (near_share + (back_ * back_share) + (away_ * away_share));
  if (drawn < near_share) return near_choice;
  if (away_share == 0 || drawn < near_share + (back_ * back_share)) return previous;
  return step_away(previous, at, away_share, random);
}

Node Walker::step_away(Node previous, Node at, double away_share, Random& random) const {
  const auto is_away = [&](Node next) { return next != previous && !holds(graph_.row(previous), next); };
  for (int trial = 0; trial < kTrials; ++trial) {
    if (const Node next = first_step(at, random); is_away(next)) return next;
  }
  const Range row = graph_.range(at);
  double left = random.uniform() * away_share;
  Node choice = previous;
  for (Index entry = row.begin; entry < row.end && left >= 0; ++entry) {
    if (!is_away(graph_.columns[entry])) continue;
    choice = graph_.columns[entry];
    left -= share(row, entry);
  }
  return choice;
}

}  // namespace krein
