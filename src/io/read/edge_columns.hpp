#pragma once

#include "io/read/table.hpp"

namespace krein::io {

/// What the columns of a table of edges hold, by the settings, by what the file states, or by their order.
struct ColumnRoles {
  Index source = 0;
  Index target = 1;
  std::optional<Index> weight;
  std::optional<Index> time;
  std::optional<Index> relation;
  std::optional<EndColumns> types;   ///< of the two ends
  std::optional<Index> passed_over;  ///< one that might have been the relation
  std::optional<Index> direction;    ///< Gephi's `Type`
  bool has_attributes = false;       ///< NetworkX's `{'weight': 2}` after the pair
  bool says_directed = false;
  bool says_bipartite = false;
};

/// The table as one of edges, at least two columns wide.
TextTable edge_table(const Input& input, const DataSettings& data);

/// Asks where several choices are plausible. A table of a graph that is known to have relations `needs_relation`.
ColumnRoles choose_edge_columns(const Input& input, const TextTable& table, const DataSettings& data,
                                bool needs_relation = false);

/// A file of further edges is read as the graph's was, as far as it has those columns.
DataSettings fitted_to(const TextTable& table, DataSettings data);

/// Whether a cell says `Directed` or `Undirected`, and which.
std::optional<bool> to_direction(std::string_view cell);

using ColumnList = std::vector<Index>;

/// The roles while `choose_edge_columns` gives them out.
struct RoleDraft : ColumnRoles {
  const TextTable& table;
  const DataSettings& data;
  std::string konect;  ///< `sym`, `asym` or `bip` if the file is KONECT's
  ColumnList open;     ///< the columns that have no role yet

  Index take(Index column) {
    std::erase(open, column);
    return column;
  }
  void take_ends(EndColumns ends) {
    source = take(ends.source);
    target = take(ends.target);
  }
  bool is_between_ends(Index column) const { return (source < column) == (column < target); }
};

/// Finds the ends among the open columns, and any weight, time or relation.
void guess_roles(RoleDraft& draft);

}  // namespace krein::io
