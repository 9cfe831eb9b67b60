#include "io/lists.hpp"

#include "io/read/edge_columns.hpp"
#include "io/read/feature_columns.hpp"

namespace krein::io {

void read_pairs(const Comm& comm, const Path& path, const DataSettings& data,
                const std::function<void(const Strings&, const Strings&)>& visit) {
  Input input(comm, path);
  DataSettings unweighted = data;
  unweighted.weighted = false;
  unweighted.relation = "none";
  unweighted.bipartite.otherwise(false);  // the ids are looked up where the graph has them
  const TextTable table = edge_table(input, unweighted);
  const ColumnRoles columns = choose_edge_columns(input, table, unweighted);
  read_columns(input, table.dialect, {columns.source, columns.target},
               [&](const CellColumns& rows) { visit(rows.cells[0], rows.cells[1]); });
}

void read_node_list(const Comm& comm, const Path& path, const DataSettings& data,
                    const std::function<void(const Strings&)>& visit) {
  Input input(comm, path);
  const TextTable table(input, data, {.one_column = true});
  read_columns(input, table.dialect, {table.names.empty() ? 0 : find_id_column(table).value_or(0)},
               [&](const CellColumns& rows) { visit(rows.cells[0]); });
}

}  // namespace krein::io
