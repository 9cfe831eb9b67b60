// Labels and splits: tables with a word about each node. They never add nodes, so labels cannot change the vectors.
#include "io/read/annotations.hpp"

#include <algorithm>
#include <array>

#include "comm/route.hpp"
#include "core/log.hpp"
#include "io/read/feature_columns.hpp"

namespace krein::io {
std::string read_annotations(Input& input, const TextTable& table, const std::vector<Index>& columns,
                             const Nodes& nodes, GraphSide side, std::string_view advice,
                             const std::function<void(const CellColumns&, const Buffer<Node>&)>& visit) {
  UnknownRows unknown(input.comm(), input.name());
  read_columns(
      input, table.dialect, columns,
      [&](const CellColumns& some) {
        const Buffer<Node> found = locate(input.comm(), nodes, some.cells[0], side);
        unknown.count(some.cells[0], found, [&](Index i) { return input.where(some.places[i]); });
        visit(some, found);
      },
      1);
  return unknown.dropped(nodes, advice);
}

std::vector<Index> usual_columns(TextTable& table, const Input& input, ColumnKind kind, std::string_view advice) {
  const Index width = table.dialect.width = std::max<Index>(table.dialect.width, 2);
  const std::optional<Index> word = table.find(kind);
  const std::optional<Index> id = word ? find_id_column(table) : table.find(ColumnKind::kId);
  if (id && word && id != word) return {*id, *word};
  if (width == 3 && table.is_index(0)) return {1, 2};
  if (width == 2) return id == 1 || word == 0 ? std::vector<Index>{1, 0} : std::vector<Index>{0, 1};
  if (input.extension() == ".content") return {0, width - 1};
  fail("{} has {}, expected two{}", input.name(), table.describe_columns(), advice);
}

namespace {

std::optional<Role> role_named(std::string_view word) {
  static constexpr auto kWords = std::to_array<std::pair<std::string_view, Role>>({{"train", Role::kTrain},
                                                                                   {"training", Role::kTrain},
                                                                                   {"valid", Role::kValid},
                                                                                   {"val", Role::kValid},
                                                                                   {"validation", Role::kValid},
                                                                                   {"dev", Role::kValid},
                                                                                   {"test", Role::kTest}});
  const std::string lower = lower_case(word);
  for (const auto& [name, role] : kWords) {
    if (name == lower) return role;
  }
  return std::nullopt;
}

}  // namespace

void UnknownRows::count(const Strings& ids, std::span<const Node> found,
                        const std::function<std::string(Index)>& where) {
  comm_.agree([&] {
    for (Index i = 0; i < ids.size(); ++i) {
      if (found[i] == kOnBothSides)
        fail("{}: {}, or for labels set data.label_side", where ? where(i) : name_, explain_missing(ids[i], found[i]));
      if (found[i] == kUnknownNode && ++unknown_ <= 3) strangers_.push_back(ids[i]);
    }
  });
  rows_ += ids.size();
}

std::string UnknownRows::dropped(const Nodes& nodes, std::string_view advice) const {
  const Index rows = comm_.sum(rows_);
  const Index unknown = comm_.sum(unknown_);
  if (rows == 0) fail("{} has no rows", name_);
  if (unknown == 0) return {};
  const std::string theirs = examples(comm_, strangers_);
  // A file about a larger graph is fine, as long as it covers much of this one.
  if (2 * unknown > rows && 2 * (rows - unknown) < nodes.total()) {
    fail("{} of the {} rows of {} are about no node, so the ids may not match: it has {}, and the graph has {}{}",
         format_count(unknown), format_count(rows), name_, theirs, examples(comm_, nodes.ids), advice);
  }
  return fmt::format("; {} rows dropped that are about no node: {}", format_count(unknown), theirs);
}

void LabelList::add(std::span<const Node> nodes, const Strings& classes) {
  IdBatch names;
  CooBlock& entries = blocks_.emplace_back();
  for (Index i = 0; i < std::ssize(nodes); ++i) {
    if (nodes[i] == kUnknownNode) continue;
    names.add(classes[i]);
    entries.ends.insert(entries.ends.end(), {nodes[i], 0});
  }
  entries.relations = classes_.tickets(names);
}

Labels LabelList::build(const Nodes& nodes) {
  const Nodes names = classes_.number();
  classes_.redeem(blocks_, &CooBlock::relations);
  for (CooBlock& block : blocks_) {
    for (Index i = 0; i < block.size(); ++i) block.ends[(2 * i) + 1] = block.relations[i];
  }
  return {gather_ids(comm_, names),
          Assembly(comm_, std::move(blocks_), nodes.total(), names.total(), {}).build(nodes.partition)};
}

Buffer<Role> load_roles(const Comm& comm, const Path& path, const DataSettings& data, const Nodes& nodes) {
  struct RoleRow {
    Node node;
    Role role;
    Place place;
  };
  Input input(comm, path);
  TextTable table(input, data, {});
  const std::vector<Index> columns = usual_columns(table, input, ColumnKind::kRole, ": an id and train, valid or test");
  Buffer<Role> roles(nodes.owned().size());
  std::ranges::fill(roles, Role::kTrain);
  std::vector<bool> listed(roles.size());
  const std::string dropped = read_annotations(
      input, table, columns, nodes, GraphSide::kEither, "", [&](const CellColumns& rows, const Buffer<Node>& found) {
        std::vector<RoleRow> role_rows;
        comm.agree([&] {
          for (Index i = 0; i < std::ssize(found); ++i) {
            const std::optional<Role> role = role_named(rows.cells[1][i]);
            if (!role)
              fail("{}: found {}, expected train, valid or test", input.where(rows.places[i]), quote(rows.cells[1][i]));
            if (found[i] != kUnknownNode) role_rows.push_back({found[i], *role, rows.places[i]});
          }
        });
        const Buffer<RoleRow> arrivals =
            scatter(comm, role_rows, [&](const RoleRow& listing) { return nodes.partition.owner(listing.node); });
        comm.agree([&] {
          for (const RoleRow& listing : arrivals) {
            const Index row = listing.node - nodes.owned().begin;
            if (listed[row] && roles[row] != listing.role) {
              fail("{}: {} is already in another part of the split", input.where(listing.place), quote(nodes.ids[row]));
            }
            listed[row] = true;
            roles[row] = listing.role;
          }
        });
      });
  const auto count = [&](const auto& list, auto value) {
    return comm.sum<Index>(std::count(list.begin(), list.end(), value));
  };
  const std::array counts{count(roles, Role::kTrain), count(roles, Role::kValid), count(roles, Role::kTest),
                          count(listed, false)};
  note("Split: {}: {} train, {} valid, {} test{}{}", input.name(), format_count(counts[0]), format_count(counts[1]),
       format_count(counts[2]),
       counts[3] > 0 ? fmt::format("; {} nodes without a row train", format_count(counts[3])) : "", dropped);
  return roles;
}

}  // namespace krein::io
