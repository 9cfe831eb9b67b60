#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>

#include "api/call.hpp"
#include "core/error.hpp"
#include "io/read/edge_columns.hpp"

namespace krein {

// The reader of files decides, from a file of this header and a few rows of the columns' types.
EdgeColumns v1::edge_columns(const std::vector<TableColumn>& columns, const GraphInput& graph) {
  if (columns.size() < 2) fail("the table has {} columns, expected a source and a target", columns.size());
  std::vector<std::vector<std::string>> rows(3);
  for (const TableColumn& column : columns) {
    std::string name = boost::replace_all_copy(column.name, "\"", "\"\"");
    std::ranges::replace_if(
        name, [](unsigned char letter) { return letter < ' '; }, ' ');
    rows[0].push_back('"' + name + '"');
    for (size_t row = 1; row < rows.size(); ++row) {
      const size_t value = (2 * rows[0].size()) + row;
      rows[row].push_back(column.holds_numbers ? std::to_string(value) : std::string(value, 'n'));
    }
  }
  std::string head;
  for (const auto& row : rows) head += fmt::format("{}\n", fmt::join(row, ","));

  DataSettings data = config::make_settings(api::assignments_of(graph)).data;
  data.header = true;
  data.delimiter = "comma";
  const io::Input input = io::Input::in_memory(Comm(), "the table", head);
  const io::EdgeColumns chosen = io::choose_edge_columns(input, io::edge_table(input, data), data);
  return {chosen.source, chosen.target, chosen.weight, chosen.time, chosen.says_bipartite};
}

}  // namespace krein
