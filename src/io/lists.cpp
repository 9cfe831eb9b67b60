#include "io/lists.hpp"

#include "io/read/edge_file.hpp"
#include "io/read/table.hpp"

namespace krein::io {

void read_pairs(const Comm& comm, const Path& path, const DataSettings& data,
                const std::function<void(const Strings&, const Strings&)>& visit) {
  Input input(comm, path);
  DataSettings unweighted = data;
  unweighted.weighted = false;
  const EdgeTable table(input, unweighted);
  read_columns(input, table.dialect, {table.source, table.target},
               [&](const Columns& rows) { visit(rows.cells[0], rows.cells[1]); });
}

void read_node_list(const Comm& comm, const Path& path, const DataSettings& data,
                    const std::function<void(const Strings&)>& visit) {
  Input input(comm, path);
  const Table table(input, data, {.one_column = true});
  read_columns(input, table.dialect, {table.find(Usual::kId).value_or(0)},
               [&](const Columns& rows) { visit(rows.cells[0]); });
}

}  // namespace krein::io
