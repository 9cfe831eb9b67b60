#include "sample/negatives.hpp"

#include <array>
#include <cmath>

#include "core/passes.hpp"
#include "graph/arcs.hpp"

namespace krein {

NegativeSampler::NegativeSampler(const Comm& comm, const Dataset& dataset, double power)
    : comm_(comm), owned_(dataset.nodes.owned()), types_(dataset.nodes.types), owners_(comm) {
  // Nodes without edges teach little, so together they get half of the draws at most.
  Buffer<double> weights = total_degrees(comm, dataset);
  std::array<Index, 2> counts{};
  for (Index row = 0; row < owned_.size(); ++row)
    counts[weights[row] > 0 ? 1 : 0] += dataset.roles[row] == Role::kTrain ? 1 : 0;
  comm.all_reduce(std::span<Index>(counts));
  const double isolated =
      power > 0 ? 0
                : std::min(1.0, static_cast<double>(counts[1]) / static_cast<double>(std::max<Index>(1, counts[0])));
  for (Index row = 0; row < owned_.size(); ++row) {
    weights[row] =
        dataset.roles[row] != Role::kTrain ? 0 : (weights[row] > 0 ? std::pow(weights[row], power) : isolated);
  }
  is_uniform_ = !comm.any(std::ranges::any_of(weights, [](double weight) { return weight != 1; }));
  own_ = Cumulative(weights);
  rank_starts_ = {0};
  for (const double length : comm.all_gather(own_.total())) rank_starts_.push_back(rank_starts_.back() + length);
  for (int type = 0; type < types_.count(); ++type) {
    const Index first = types_.first(type);
    type_starts_.push_back(
        comm.max(owned_.contains(first) ? rank_starts_[comm.rank()] + own_.start(first - owned_.begin) : 0));
  }
  type_starts_.push_back(rank_starts_.back());
}

formula::Stretch NegativeSampler::own_stretch(int type) const {
  const auto clamped = [&](int rank) {
    return std::clamp(rank_starts_[rank], type_starts_[type], type_starts_[type + 1]);
  };
  return {clamped(comm_.rank()), clamped(comm_.rank() + 1)};
}

void NegativeSampler::resolve(std::span<const double> positions, std::span<Node> nodes) {
  const Index count = std::ssize(positions);
  if (!must_ask()) return each_item(count, [&](Index i) { nodes[i] = node_at(positions[i]); });
  owners_.ask(
      count, [&](Index i) { return std::ranges::upper_bound(rank_starts_, positions[i]) - rank_starts_.begin() - 1; },
      [&](Index i) { return positions[i]; }, [&](double position) { return node_at(position); },
      [&](Index i, Node node) { nodes[i] = node; });
}

double NegativeSampler::probability(Index row) const {
  return (own_.start(row + 1) - own_.start(row)) / stretch(types_.of(owned_.begin + row)).length;
}

}  // namespace krein
