#include "graph/arcs.hpp"

#include <cmath>

#include "comm/route.hpp"

namespace krein {

Buffer<Node> ends_of(std::span<const Arc> pairs, Node Arc::*end) {
  Buffer<Node> nodes(pairs.size());
  std::ranges::transform(pairs, nodes.begin(), end);
  return nodes;
}

Buffer<double> total_degrees(const Comm& comm, const Dataset& dataset) {
  struct End {
    Node node;
    float weight;
  };
  const Range owned = dataset.nodes.owned();
  Buffer<double> degrees(owned.size(), 0);
  Buffer<End> targets;
  in_rounds(comm, dataset, [&](Index first, const Buffer<Arc>& arcs) {
    targets.clear();
    for (Index i = 0; i < std::ssize(arcs); ++i) {
      const float weight = std::abs(dataset.edges.value(first + i));
      degrees[arcs[i].source - owned.begin] += weight;
      if (dataset.directed) targets.push_back({arcs[i].target, weight});
    }
    for (const End end : scatter(comm, targets, [&](End sent) { return dataset.nodes.partition.owner(sent.node); })) {
      degrees[end.node - owned.begin] += end.weight;
    }
  });
  return degrees;
}

}  // namespace krein
