#include "rank/paths.hpp"

#include <algorithm>
#include <cmath>

#include "graph/product.hpp"

#include <ranges>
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
    std::vector<Node> most(std::min(kHubs, range.size()));
    const auto all = std::views::iota(static_cast<Node>(range.begin), static_cast<Node>(range.end));
    std::ranges::partial_sort_copy(all, most,
                                   [&](Node a, Node b) { return std::pair(degree(b), a) < std::pair(degree(a), b); });
    hubs_.insert(hubs_.end(), most.begin(), most.end());
  }
}

PathCounter::PathCounter(const PathGraph& graph)
    : graph_(graph),
      places_(static_cast<Node*>(std::calloc(graph.nodes(), sizeof(Node))),
              &std::free),  // NOLINT(*-no-malloc)
      nodes_(1, 0),
      sums_(1, PathSums{}) {
  if (!places_) throw std::bad_alloc();
}

void PathCounter::keep_within(std::vector<Middle>& middles, Index edges) const {
  // Quickselect by total degree: those before `begin` are kept, and those from `end` on are not.
  auto begin = middles.begin();
  auto end = middles.end();
  const auto cost = [&](auto first, auto last) {
    Index sum = 0;
    for (; first != last; ++first) sum += graph_.degree(first->node);
    return sum;
  };
  if (cost(begin, end) <= edges) return;
  while (begin != end) {
    const auto middle = begin + ((end - begin) / 2);
    std::nth_element(begin, middle, end);
    if (const Index spent = cost(begin, middle + 1); spent <= edges) {
      edges -= spent;
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  middles.erase(end, middles.end());
}

void PathCounter::spread(Node middle, PathSums::Four PathSums::*group, PathSums::Four plain, PathSums::Four weighed) {
  const auto [targets, strengths] = graph_.origin(middle);
  size_t count = nodes_.size();
  nodes_.resize(count + targets.size());
  if (sums_.size() < nodes_.size()) sums_.resize(2 * nodes_.size(), PathSums{});
  for (size_t i = 0; i < targets.size(); ++i) {
    // Without a branch, which would be guessed wrong half the time.
    Node& place = places_[targets[i]];
    const bool is_new = place == 0;
    nodes_[count] = targets[i];
    place += static_cast<Node>(count) * static_cast<Node>(is_new);
    count += static_cast<size_t>(is_new);
    PathSums::Four& sums = sums_[place].*group;
    const float strength = strengths.empty() ? 1 : strengths[i];
#pragma omp simd
    for (size_t k = 0; k < sums.size(); ++k) sums[k] += plain[k] + (weighed[k] * strength);
  }
  nodes_.resize(count);
}

void PathCounter::count(PathGraph::Origin origin, std::optional<Node> self) {
  for (const Node node : reached()) places_[node] = 0;
  std::fill_n(sums_.begin(), nodes_.size(), PathSums{});
  nodes_.resize(1);

  const auto degree_of = [&](Node node) { return static_cast<float>(graph_.degree(node)); };
  const auto degree = static_cast<float>(origin.neighbors.size());
  const auto stride = static_cast<size_t>(divide_up(std::ssize(origin.neighbors), kMostNeighbors));
  neighbors_.clear();
  for (size_t i = 0; i < origin.neighbors.size(); i += stride) {
    const Node z = origin.neighbors[i];
    if (graph_.degree(z) > 0)
      neighbors_.push_back({degree_of(z), z, origin.strengths.empty() ? 1 : origin.strengths[i]});
  }
  keep_within(neighbors_, kEdgesToSecondStep);
  for (const Middle& z : neighbors_) {
    const float d = z.priority;
    spread(z.node, &PathSums::two, {1, 1 / d, 1 / std::sqrt(d), 0}, {0, 0, 0, z.strength / d});
  }

  is_neighbor_.assign(nodes_.size(), false);
  if (self) is_neighbor_[places_[*self]] = true;
  for (size_t i = 0; i < origin.neighbors.size(); i += stride) is_neighbor_[places_[origin.neighbors[i]]] = true;
  peers_.clear();
  for (size_t place = 1; place < nodes_.size(); ++place) {
    const Node m = nodes_[place];
    if (!is_neighbor_[place]) peers_.push_back({-sums_[place].two[0] / std::sqrt(degree * degree_of(m)), m});
  }
  keep_within(peers_, graph_.is_bipartite() ? kEdgesToOtherSide : kEdgesToThirdStep);
  if (graph_.is_bipartite()) neighbors_.clear();

  for (const Middle& z : neighbors_) {
    const float d = z.priority;
    const float known = (*this)[z.node].two[0] + (self ? 1.0F : 0.0F);
    const float cosine = (known + 1) / std::sqrt((degree + 1) * (d + 1));
    const float square = cosine * cosine;
    spread(z.node, &PathSums::closed,
           {1 / std::max(1.0F, d - known), (known / d) * (known / d), cosine, square * square});
  }
  for (const Middle& m : peers_) {
    const float square = m.priority * m.priority;
    spread(m.node, &PathSums::three, {},
           {(*this)[m.node].two[3] / degree_of(m.node), -m.priority, square, square * square});
  }
}

}  // namespace krein
