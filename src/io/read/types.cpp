#include "io/read/types.hpp"

#include <fmt/ranges.h>

#include "comm/route.hpp"
#include "core/log.hpp"
#include "io/read/annotations.hpp"
#include "io/read/feature_file.hpp"

namespace krein::io {
namespace {

/// These two return words for the log.
std::string add_from_file(const EdgeFile& file, const Nodes& nodes, LabelList& list) {
  Input input(file.input.comm(), file.data.types);
  TextTable table(input, file.data, {});
  const std::vector<Index> columns = usual_columns(table, input, ColumnKind::kType, ": an id and its type");
  return input.name() + read_annotations(input, table, columns, nodes, GraphSide::kEither, "",
                                         [&](const CellColumns& rows, Buffer<Node> found) {
                                           for (Index i = 0; i < std::ssize(found); ++i) {
                                             if (rows.cells[1][i].empty()) found[i] = kUnknownNode;
                                           }
                                           list.add(found, rows.cells[1]);
                                         });
}

std::string add_from_ids(const Nodes& nodes, LabelList& list) {
  Buffer<Node> found(nodes.ids.size());
  Strings names;
  for (Index row = 0; row < nodes.ids.size(); ++row) {
    const size_t colon = nodes.ids[row].find(':');
    const bool has_type = colon != kNotFound && colon > 0;
    found[row] = has_type ? static_cast<Node>(nodes.owned().begin + row) : kUnknownNode;
    names.push_back(nodes.ids[row].substr(0, colon));
  }
  list.add(found, names);
  return "in the ids, as type:id";
}

void require_one_each(const Comm& comm, const Nodes& nodes, const Labels& types, std::string_view origin) {
  if (std::ssize(types.classes) > kMaxTypes)
    fail("{} types ({}) are more than the limit of {}", format_count(std::ssize(types.classes)), origin, kMaxTypes);
  Strings bare;
  comm.agree([&] {
    for (Index row = 0; row < nodes.ids.size(); ++row) {
      const std::span<const Node> its = types.of_node.row(row);
      if (its.empty()) bare.push_back(nodes.ids[row]);
      if (its.size() < 2) continue;
      fail(
          "{} has the types {} and {}, expected one; where ids repeat between types, name the edges' columns of "
          "types in data.type_columns",
          quote(nodes.ids[row]), quote(types.classes[its[0]]), quote(types.classes[its[1]]));
    }
  });
  if (const Index count = comm.sum(bare.size()); count > 0)
    fail("{} nodes have no type, such as {}; data.types needs a row for each node", format_count(count),
         examples(comm, bare));
}

/// Within a type, nodes keep their order. Returns the new number of each owned node, and sets the types' `borders`.
Buffer<Node> numbers_by_type(const Comm& comm, const Labels& types, std::vector<Index>& borders) {
  const Index count = std::ssize(types.classes);
  std::vector<Index> next(count);
  for (const Node type : types.of_node.columns) ++next[type];
  const Buffer<Index> of_ranks = comm.concatenate(next);
  for (Index type = 0, first = 0; type < count; ++type) {
    if (type > 0) borders.push_back(first);
    for (int rank = 0; rank < comm.size(); ++rank) {
      if (rank == comm.rank()) next[type] = first;
      first += of_ranks[(rank * count) + type];
    }
  }
  Buffer<Node> numbers;
  for (const Node type : types.of_node.columns) numbers.push_back(static_cast<Node>(next[type]++));
  return numbers;
}

Strings moved_to(const Comm& comm, const Nodes& nodes, const Buffer<Node>& numbers) {
  Route route(comm);
  route.plan(std::ssize(numbers), [&](Index row) { return nodes.partition.owner(numbers[row]); });
  const Strings arrived = route.send_strings([&](Index row) { return nodes.ids[row]; });
  Buffer<Node> places;
  route.send([&](Index row) { return numbers[row]; }, places);
  Buffer<Index> order(places.size());
  for (Index i = 0; i < std::ssize(places); ++i) order[places[i] - nodes.owned().begin] = i;
  Strings ids;
  for (const Index i : order) ids.push_back(arrived[i]);
  return ids;
}

}  // namespace

void number_by_type(EdgeFile& file, Nodes& nodes) {
  const Comm& comm = file.input.comm();
  if (file.bipartite) fail("the nodes have types, so the graph cannot be bipartite too; set data.bipartite=false");
  if (file.has_types_in_ids && !file.data.types.empty()) {
    fail("{} has the types of its nodes, so data.types does not apply; data.type_columns=none ignores those columns",
         file.input.name());
  }
  LabelList list(comm);
  list.add(locate(comm, nodes, file.typed_ids), file.types);
  const std::string origin = file.has_types_in_ids     ? add_from_ids(nodes, list)
                             : file.data.types.empty() ? "with the edges or the features"
                                                       : add_from_file(file, nodes, list);
  Labels types = list.build(nodes);
  require_one_each(comm, nodes, types, origin);
  std::vector<Index> borders;
  const Buffer<Node> numbers = numbers_by_type(comm, types, borders);
  nodes.ids = moved_to(comm, nodes, numbers);
  nodes.types = NodeTypes(std::move(borders), std::move(types.classes), file.has_types_in_ids);
  file.dictionary.renumber(nodes.partition, numbers);

  constexpr int kShown = 8;
  std::vector<std::string> sizes(std::min(nodes.types.count(), kShown));
  for (int type = 0; type < std::ssize(sizes); ++type)
    sizes[type] = fmt::format("{} {}", format_count(nodes.of_type(type).size()), quote(nodes.types.names()[type]));
  note("Types: {} ({}): {}{}", nodes.types.count(), origin, fmt::join(sizes, ", "),
       nodes.types.count() > kShown ? ", ..." : "");
}

}  // namespace krein::io
