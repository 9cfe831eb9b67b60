#pragma once

#include "io/read/assembly.hpp"
#include "io/read/dictionary.hpp"
#include "io/read/table.hpp"

// Everything here is collective.
namespace krein::io {

/// Counts the rows of labels or of a split, and those among them that are about no node.
class UnknownRows {
 public:
  UnknownRows(Comm comm, std::string name) : comm_(std::move(comm)), name_(std::move(name)) {}

  /// `found` is what `locate` gave. Fails for an id on both sides; `where(i)` is its place, or else the name is.
  void count(const Strings& ids, std::span<const Node> found, const std::function<std::string(Index)>& where);

  /// Words for the log about those rows, if any. Fails if they are so many that the ids cannot match.
  std::string dropped(const Nodes& nodes, std::string_view advice) const;

 private:
  Comm comm_;
  std::string name_;
  Strings strangers_;
  Index unknown_ = 0;
  Index rows_ = 0;
};

/// Pairs of a node and the name of its class, from any rank.
class LabelList {
 public:
  explicit LabelList(const Comm& comm) : comm_(comm), classes_(comm) {}

  /// Passes over `kUnknownNode`.
  void add(std::span<const Node> nodes, const Strings& classes);

  /// Once.
  Labels build(const Nodes& nodes);

 private:
  Comm comm_;
  Dictionary classes_;
  std::vector<CooBlock> blocks_;  ///< the classes' tickets wait in `relations`
};

/// Calls `visit(rows, their nodes)` for each round, with `kUnknownNode` for ids that the graph lacks. Returns words for
/// the log about those.
std::string read_annotations(Input& input, const TextTable& table, const std::vector<Index>& columns,
                             const Nodes& nodes, GraphSide side, std::string_view advice,
                             const std::function<void(const CellColumns&, const Buffer<Node>&)>& visit);

/// The columns of the id and of the word about it.
std::vector<Index> usual_columns(TextTable& table, const Input& input, ColumnKind kind, std::string_view advice);

/// The rows `id train|valid|test` of a split file; a node without one trains.
Buffer<Role> load_roles(const Comm& comm, const Path& path, const DataSettings& data, const Nodes& nodes);

}  // namespace krein::io
