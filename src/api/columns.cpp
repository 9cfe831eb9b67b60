#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>

#include "api/call.hpp"
#include "core/error.hpp"
#include "io/read/edge_columns.hpp"

namespace krein {

namespace {

/// No more of a long text is needed to tell what it is.
std::string cell_of(const std::string& text, size_t most) {
  std::string cell = boost::replace_all_copy(text.substr(0, most), "\"", "\"\"");
  std::ranges::replace_if(
      cell, [](unsigned char letter) { return letter < ' '; }, ' ');
  return '"' + cell + '"';
}

}  // namespace

// The reader of files decides, from the start of the file that the table would make.
EdgeColumns v1::edge_columns(const std::vector<TableColumn>& columns, const GraphInput& graph) {
  if (columns.size() < 2) fail("the table has {} columns, expected a source and a target", columns.size());
  std::vector<std::vector<std::string>> rows(1 + columns[0].sample.size());
  for (const TableColumn& column : columns) {
    rows[0].push_back(cell_of(column.name, column.name.size()));
    for (size_t row = 1; row < rows.size(); ++row)
      rows[row].push_back(cell_of(row <= column.sample.size() ? column.sample[row - 1] : "", 64));
  }
  std::string head;
  for (const auto& row : rows) head += fmt::format("{}\n", fmt::join(row, ","));

  DataSettings data = config::make_settings(api::assignments_of(graph)).data;
  data.header = true;
  data.delimiter = "comma";
  data.decimal = "point";
  const io::Input input = io::Input::in_memory(Comm(), "the table", head);
  const io::ColumnRoles chosen = io::choose_edge_columns(input, io::edge_table(input, data), data);
  if (chosen.direction && !data.directed.is_set())
    fail("the column {} of the table gives the edges a direction; set data.directed", columns[*chosen.direction].name);
  EdgeColumns places{chosen.source, chosen.target, chosen.weight, chosen.time, chosen.says_bipartite, chosen.relation};
  if (chosen.types)
    std::tie(places.source_type, places.target_type) = std::pair(chosen.types->source, chosen.types->target);
  return places;
}

}  // namespace krein
