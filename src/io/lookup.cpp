#include "io/lookup.hpp"

#include "comm/route.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"
#include "io/quoting.hpp"

namespace krein::io {
namespace {

/// So many searches advance together, so that their cache misses overlap.
constexpr Index kTogether = 16;

/// Binary search twice: among the ranks' first ids, and then among the owner's.
Buffer<Node> locate_in(const Comm& comm, const Nodes& nodes, const Strings& ids, Range side) {
  const Range mine = nodes.owned() & side;
  const auto own_id = [&](Index node) { return nodes.ids[node - nodes.owned().begin]; };
  const auto search = [&](const Strings& asked) {
    Buffer<Node> found(asked.size(), kUnknownNode);
    parallel_for(mine.size() > 0 ? divide_up(asked.size(), kTogether) : 0, [&](Index batch, int /*thread*/) {
      const Range some = Range{0, asked.size()} & Range{batch * kTogether, (batch + 1) * kTogether};
      std::fill_n(&found[some.begin], some.size(), mine.begin);
      for (Index count = mine.size(); count > 1; count -= count / 2) {
        for (Index i = some.begin; i < some.end; ++i)
          found[i] +=
              static_cast<Node>(count / 2) * static_cast<Node>(!id_before(asked[i], own_id(found[i] + (count / 2))));
      }
      for (Index i = some.begin; i < some.end; ++i) found[i] = own_id(found[i]) == asked[i] ? found[i] : kUnknownNode;
    });
    return found;
  };
  if (comm.is_alone()) return search(ids);

  const std::string_view first = mine.size() > 0 ? own_id(mine.begin) : "";
  const std::vector<Index> starts = comm.offsets(std::ssize(first));
  const Strings firsts{{starts.begin(), starts.end()}, comm.concatenate(first)};
  std::vector<int> owners;
  for (int rank = 0; rank < comm.size(); ++rank) {
    if ((nodes.partition.of(rank) & side).size() > 0) owners.push_back(rank);
  }
  Route route(comm);
  route.plan(ids.size(), [&](Index i) {
    const auto after = std::ranges::upper_bound(owners, ids[i], id_before, [&](int rank) { return firsts[rank]; });
    return after == owners.begin() ? 0 : after[-1];
  });
  return route.reply(search(route.send_strings([&](Index i) { return ids[i]; })));
}

/// Named types share one id space, so an id that one type has is not looked for in the next.
Buffer<Node> locate_in_any_type(const Comm& comm, const Nodes& nodes, const Strings& ids) {
  Buffer<Node> found = locate_in(comm, nodes, ids, nodes.of_type(0));
  Strings left;
  for (int type = 1; type < nodes.types.count(); ++type) {
    left.clear();
    for (Index i = 0; i < ids.size(); ++i) {
      if (found[i] == kUnknownNode) left.push_back(ids[i]);
    }
    const Buffer<Node> more = locate_in(comm, nodes, left, nodes.of_type(type));
    auto next = more.begin();
    for (Node& node : found) node = node == kUnknownNode ? *next++ : node;
  }
  return found;
}

}  // namespace

GraphSide strip_side(std::string_view& id) {
  constexpr size_t kPrefix = std::string_view("source:").size();
  if (id.size() <= kPrefix || (!id.starts_with("source:") && !id.starts_with("target:"))) return GraphSide::kEither;
  const GraphSide side = id.front() == 's' ? GraphSide::kSource : GraphSide::kTarget;
  id.remove_prefix(kPrefix);
  return side;
}

Buffer<Node> locate(const Comm& comm, const Nodes& nodes, const Strings& ids, GraphSide side) {
  if (!nodes.bipartite()) return locate_in_any_type(comm, nodes, ids);
  if (side == GraphSide::kSource) return locate_in(comm, nodes, ids, nodes.sources());
  if (side == GraphSide::kTarget) return locate_in(comm, nodes, ids, nodes.targets());
  Strings bare;
  std::vector<GraphSide> named(ids.size());
  for (Index i = 0; i < ids.size(); ++i) {
    std::string_view id = ids[i];
    named[i] = strip_side(id);
    bare.push_back(id);
  }
  Buffer<Node> found = locate(comm, nodes, bare, GraphSide::kSource);
  const Buffer<Node> targets = locate(comm, nodes, bare, GraphSide::kTarget);
  for (Index i = 0; i < ids.size(); ++i) {
    if (named[i] == GraphSide::kTarget) found[i] = targets[i];
    if (named[i] == GraphSide::kEither && targets[i] != kUnknownNode) {
      found[i] = found[i] == kUnknownNode ? targets[i] : kOnBothSides;
    }
  }
  return found;
}

std::string examples(const Comm& comm, const Strings& ids) {
  constexpr Index kShown = 3;
  const Index before = comm.offsets(ids.size())[comm.rank()];
  std::string mine;
  for (Index i = 0; i < std::min(ids.size(), kShown - before); ++i)
    mine += (before + i > 0 ? ", " : "") + quote(ids[i]);
  const Buffer<char> all = comm.concatenate(mine);
  return {all.begin(), all.end()};
}

std::string explain_missing(std::string_view id, Node located) {
  if (located == kUnknownNode) return fmt::format("the graph has no node {}", quote(id));
  return fmt::format("{} is both a source and a target; give `neighbors` a side, or write source: or target: before it",
                     quote(id));
}

Buffer<Node> require_nodes(const Comm& comm, const Nodes& nodes, const Strings& ids, std::string_view origin,
                           GraphSide side) {
  Buffer<Node> found = locate(comm, nodes, ids, side);
  comm.agree([&] {
    for (Index i = 0; i < ids.size(); ++i) {
      if (found[i] >= kOnBothSides) fail("{}: {}", origin, explain_missing(ids[i], found[i]));
    }
  });
  return found;
}

}  // namespace krein::io
