// Label propagation with modularity's penalty (Barber and Clark 2009): each node joins the community whose share of its
// neighbours most exceeds its share of all edges. Without the penalty one label floods a graph that has hubs. The
// communities are then the nodes of a smaller graph, as in the Louvain method.
#include "graph/communities.hpp"

#include <array>

#include "core/counting_sort.hpp"
#include "core/random.hpp"
#include "graph/arcs.hpp"
#include "graph/even_sample.hpp"
#include "graph/fetch.hpp"

namespace krein {
namespace {

constexpr int kLevels = 3;
constexpr Index kMostRounds = 6;

/// A round ends the search if at most one in so many of the nodes with an edge moves.
constexpr Index kSettled = 10;

/// Nodes move in turns, since neighbours that all move at once trade labels for ever.
constexpr unsigned kTurns = 4;

/// A node looks at so many of its neighbours, so that the work goes with the nodes and not with the edges.
constexpr Index kMostSeen = 16;
constexpr Index kMostContracted = 4;

struct Membership {
  Node community;
  float share;  ///< of all edges, when the round began
};

void weigh(const Comm& comm, const Partition& partition, const SparseRows& edges, Buffer<Membership>& members) {
  const auto arcs = static_cast<float>(comm.sum(edges.entries()) + 1);
  Route route(comm);
  route.plan(std::ssize(members), [&](Index row) { return partition.owner(members[row].community); });
  Buffer<Membership> arrivals;
  route.send([&](Index row) { return Membership{members[row].community, float(edges.degree(row)) / arcs}; }, arrivals);
  Buffer<double> shares(members.size(), 0);
  const auto share_of = [&, first = partition.owned().begin](Membership member) -> double& {
    return shares[member.community - first];
  };
  for (const Membership member : arrivals) share_of(member) += member.share;
  for (Membership& member : arrivals) member.share = static_cast<float>(share_of(member));
  members = route.reply(arrivals);
}

Membership best_of(std::span<const Membership> seen, Membership own) {
  std::array<Node, kMostSeen> communities;  // of a fixed length, which is counted in vector lanes
  communities.fill(~Node{0});
  std::ranges::transform(seen, communities.begin(), &Membership::community);
  const auto gain = [&](Membership option) {
    int count = 0;
    for (const Node community : communities) count += community == option.community ? 1 : 0;
    return (static_cast<float>(count) / static_cast<float>(seen.size())) - option.share;
  };
  float best = gain(own);
  for (const Membership option : seen) {
    if (option.community == own.community) continue;
    if (const float offered = gain(option); offered > best) std::tie(best, own) = std::pair{offered, option};
  }
  return own;
}

/// Moves the nodes whose turn it is, and returns how many of this rank's changed their community.
Index take_turn(const Comm& comm, const Partition& partition, const SparseRows& edges, unsigned turn,
                Buffer<Membership>& members) {
  Buffer<Index> rows;
  SparseRows sample;
  for (Index row = 0; row < edges.rows(); ++row) {
    if (edges.degree(row) == 0 || mix(partition.owned().begin + row) % kTurns != turn) continue;
    rows.push_back(row);
    each_of_sample(edges.row(row), kMostSeen, [&](Node neighbor) { sample.add(neighbor); });
    sample.end_row();
  }
  const Buffer<Membership> seen = fetch_values(comm, partition, members, sample.columns);
  PerThread<Index> moves;
  parallel_for(sample.rows(), [&](Index i, int thread) {
    Membership& member = members[rows[i]];
    const Membership best = best_of(std::span(seen).subspan(sample.offsets[i], sample.degree(i)), member);
    moves[thread] += std::exchange(member, best).community != best.community ? 1 : 0;
  });
  Index moved = 0;
  moves.for_each([&](Index count) { moved += count; });
  return moved;
}

/// For each node, a node whose number names its community.
Buffer<Node> find_communities(const Comm& comm, const Partition& partition, const SparseRows& edges) {
  Buffer<Membership> members(edges.rows());
  Index linked = 0;
  for (Index row = 0; row < edges.rows(); ++row) {
    members[row].community = static_cast<Node>(partition.owned().begin + row);
    linked += edges.degree(row) > 0 ? 1 : 0;
  }
  for (Index round = 0; round < kMostRounds; ++round) {
    weigh(comm, partition, edges, members);
    Index moved = 0;
    for (unsigned turn = 0; turn < kTurns; ++turn) moved += take_turn(comm, partition, edges, turn, members);
    if (comm.sum((moved * kSettled) - linked) <= 0) break;
  }
  Buffer<Node> communities(members.size());
  std::ranges::transform(members, communities.begin(), &Membership::community);
  return communities;
}

/// A sample of the edges between communities, with repeats, in the rows of the nodes that name them.
SparseRows contract(const Comm& comm, const Partition& partition, const SparseRows& edges,
                    const Buffer<Node>& communities) {
  Buffer<Arc> arcs;
  for (Index row = 0; row < edges.rows(); ++row)
    each_of_sample(edges.row(row), kMostContracted, [&](Node neighbor) {
      arcs.push_back({communities[row], neighbor});
    });
  const Buffer<Node> targets = fetch_values(comm, partition, communities, ends_of(arcs, &Arc::target));
  for (size_t i = 0; i < arcs.size(); ++i) arcs[i].target = targets[i];
  std::erase_if(arcs, [](Arc arc) { return arc.source == arc.target; });
  arcs = scatter(comm, arcs, [&](Arc arc) { return partition.owner(arc.source); });
  SparseRows contracted;
  contracted.columns.resize(arcs.size());
  contracted.offsets = counting_sort(
      edges.rows(), std::ssize(arcs), [&](Index i) { return arcs[i].source - partition.owned().begin; },
      [&](Index i, Index place) { contracted.columns[place] = arcs[i].target; });
  return contracted;
}

/// Each node's place in the order of (key, node), where a key is the number of a node.
Buffer<Node> sorted_places(const Comm& comm, const Partition& partition, const Buffer<Node>& keys) {
  Route route(comm);
  route.plan(std::ssize(keys), [&](Index row) { return partition.owner(keys[row]); });
  Buffer<Node> arrivals;
  route.send([&](Index row) { return keys[row]; }, arrivals);
  const Index first = comm.offsets(route.arrived())[comm.rank()];
  Buffer<Node> places(arrivals.size());
  counting_sort(
      partition.owned().size(), route.arrived(), [&](Index i) { return arrivals[i] - partition.owned().begin; },
      [&](Index i, Index place) { places[i] = static_cast<Node>(first + place); });
  return route.reply(places);
}

}  // namespace

Buffer<Node> order_by_community(const Comm& comm, const Partition& partition, const SparseRows& edges) {
  std::vector<Buffer<Node>> levels{find_communities(comm, partition, edges)};
  for (SparseRows contracted; levels.size() < kLevels;) {
    contracted = contract(comm, partition, levels.size() == 1 ? edges : contracted, levels.back());
    levels.push_back(find_communities(comm, partition, contracted));
  }
  Buffer<Node> places = sorted_places(comm, partition, levels.back());
  for (levels.pop_back(); !levels.empty(); levels.pop_back())
    places = sorted_places(comm, partition, fetch_values(comm, partition, places, levels.back()));
  return places;
}

}  // namespace krein
