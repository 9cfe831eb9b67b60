#include "rank/paths.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

#include "graph/product.hpp"
#include "sample/strength.hpp"

namespace krein {
namespace {

/// The edges that are followed for each group of sums, and the most neighbours of a hub that are looked at.
constexpr Index kEdgesToSecondStep = 1 << 14;
constexpr Index kEdgesToThirdStep = 1 << 13;
constexpr Index kEdgesToOtherSide = 1 << 15;  ///< of a bipartite graph, where the third step is all there is
constexpr Index kMostNeighbors = 1 << 12;

}  // namespace

PathGraph::PathGraph(const Comm& comm, const Dataset& dataset, double half_life)
    : is_bipartite_(dataset.nodes.bipartite()) {
  const Partition& partition = dataset.nodes.partition;
  const bool differs = dataset.directed || dataset.weighted || half_life > 0;
  if (differs) own_ = dataset.edges;
  if (dataset.weighted) temper_weights(comm, own_);
  if (half_life > 0) fade_weights(comm, dataset.ages, half_life, own_);
  if (dataset.directed) own_ = undirected_edges(comm, partition, own_, true);
  const SparseRows& rows = differs ? own_ : dataset.edges;
  whole_.emplace(comm, partition, rows, rows.values);

  constexpr Index kHubs = 6;
  for (int type = 0; type < dataset.nodes.types.count(); ++type) {
    const Range range = dataset.nodes.of_type(type);
    std::vector<Node> most;
    for (auto node = static_cast<Node>(range.begin); node < range.end; ++node) {
      if (std::ssize(most) == kHubs && degree(node) <= degree(most.back())) continue;
      most.insert(std::ranges::find_if(most, [&](Node hub) { return degree(hub) < degree(node); }), node);
      most.resize(std::min(kHubs, std::ssize(most)));
    }
    hubs_.insert(hubs_.end(), most.begin(), most.end());
  }
}

PathCounter::PathCounter(const PathGraph& graph, Index cells)
    : graph_(graph),
      is_direct_(graph.nodes() <= cells),
      mask_(static_cast<Node>(cells - 1)),
      places_(static_cast<Place*>(std::calloc(std::min(graph.nodes(), cells), sizeof(Place))),  // NOLINT(*-no-malloc)
              &std::free),
      nodes_(1, 0),
      sums_(1, PathSums{}) {
  static_assert(kEdgesToSecondStep + std::max(kEdgesToThirdStep, kEdgesToOtherSide) <
                std::numeric_limits<Place>::max());
  if (!places_) throw std::bad_alloc();
}

void PathCounter::keep_within(std::vector<Middle>& middles, Index edges) {
  // Sixteen classes for each halving of the worth, straight from its bits.
  constexpr std::uint32_t kClasses = 256;
  const auto class_of = [](const Middle& middle) {
    return std::min(kClasses - 1,
                    (std::bit_cast<std::uint32_t>(1.0F) - std::bit_cast<std::uint32_t>(middle.worth)) >> 19U);
  };
  auto left = static_cast<float>(edges);
  if (std::transform_reduce(middles.begin(), middles.end(), 0.0F, std::plus(), std::mem_fn(&Middle::degree)) <= left)
    return;
  std::array<float, kClasses> costs{};
  for (const Middle& middle : middles) costs[class_of(middle)] += middle.degree;
  std::uint32_t last = 0;
  for (; last + 1 < kClasses && costs[last] <= left; ++last) left -= costs[last];
  size_t kept = 0;
  for (const Middle middle : middles) {
    const bool fits = class_of(middle) == last && middle.degree <= left;
    left -= fits ? middle.degree : 0;
    middles[kept] = middle;
    kept += static_cast<size_t>(fits) + static_cast<size_t>(class_of(middle) < last);
  }
  middles.resize(kept);
}

void PathCounter::spread(Node middle, PathSums::Four PathSums::*group, PathSums::Four plain, PathSums::Four weighed) {
  const auto [targets, strengths] = graph_.origin(middle);
  if (nodes_.size() < count_ + targets.size()) {
    nodes_.resize(2 * (count_ + targets.size()));
    sums_.resize(nodes_.size(), PathSums{});
  }
  Place* const places = places_.get();
  Node* const nodes = nodes_.data();
  PathSums* const all = sums_.data();
  auto count = static_cast<Node>(count_);
  for (size_t i = 0; i < targets.size(); ++i) {
    // Without a branch, which would be guessed wrong half the time.
    const Node target = targets[i];
    const Node cell = cell_of(target);
    const auto is_new = static_cast<Node>(places[cell] == 0);
    const Node place = places[cell] + (count * is_new);
    places[cell] = static_cast<Place>(place);
    nodes[count] = target;
    count += is_new;
    PathSums::Four sums = all[place].*group;
    const float strength = strengths.empty() ? 1 : strengths[i];
#pragma omp simd
    for (size_t k = 0; k < sums.size(); ++k) sums[k] += plain[k] + (weighed[k] * strength);
    all[place].*group = sums;
  }
  count_ = count;
}

void PathCounter::count(PathGraph::Origin origin, std::optional<Node> self) {
  // The last first, since the way to its cell may pass those of the others.
  for (size_t place = count_ - 1; place > 0; --place) places_[cell_of(nodes_[place])] = 0;
  std::fill_n(sums_.begin(), std::exchange(count_, 1), PathSums{});

  const auto degree = static_cast<float>(origin.neighbors.size());
  const auto stride = static_cast<size_t>(divide_up(std::ssize(origin.neighbors), kMostNeighbors));
  neighbors_.clear();
  for (size_t i = 0; i < origin.neighbors.size(); i += stride) {
    const auto d = static_cast<float>(graph_.degree(origin.neighbors[i]));
    if (d > 0)
      neighbors_.push_back({origin.neighbors[i], d, 1 / d, origin.strengths.empty() ? 1 : origin.strengths[i]});
  }
  keep_within(neighbors_, kEdgesToSecondStep);
  for (const Middle& z : neighbors_)
    spread(z.node, &PathSums::two, {1, z.worth, std::sqrt(z.worth), 0}, {0, 0, 0, z.strength * z.worth});

  is_neighbor_.assign(count_, 0);
  if (self) is_neighbor_[places_[cell_of(*self)]] = 1;
  for (size_t i = 0; i < origin.neighbors.size(); i += stride) is_neighbor_[places_[cell_of(origin.neighbors[i])]] = 1;
  peers_.clear();
  for (size_t place = 1; place < count_; ++place) {
    const auto d = static_cast<float>(graph_.degree(nodes_[place]));
    if (is_neighbor_[place] == 0)
      peers_.push_back({nodes_[place], d, std::min(1.0F, sums_[place].two[0] / std::sqrt(degree * d))});
  }
  keep_within(peers_, graph_.is_bipartite() ? kEdgesToOtherSide : kEdgesToThirdStep);
  if (graph_.is_bipartite()) neighbors_.clear();

  for (const Middle& z : neighbors_) {
    const float known = (*this)[z.node].two[0] + (self ? 1.0F : 0.0F);
    const float share = known * z.worth;
    const float cosine = (known + 1) / std::sqrt((degree + 1) * (z.degree + 1));
    const float square = cosine * cosine;
    spread(z.node, &PathSums::closed, {1 / std::max(1.0F, z.degree - known), share * share, cosine, square * square});
  }
  for (const Middle& m : peers_) {
    const float square = m.worth * m.worth;
    spread(m.node, &PathSums::three, {}, {(*this)[m.node].two[3] / m.degree, m.worth, square, square * square});
  }
}

}  // namespace krein
