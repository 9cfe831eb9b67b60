// A table of labels: rows of an id and a class, or of a class alone.
#include <algorithm>

#include "core/log.hpp"
#include "io/read/annotations.hpp"
#include "io/read/formats.hpp"

namespace krein::io {
namespace {

constexpr std::string_view kAdvice = "; data.label_columns names the columns of id and label";

/// A blank cell is no label, nor is R's NA among numbers. Among words it could be North America.
void add_labels(const Comm& comm, const TextTable& table, Index column, const DataSettings& data, Buffer<Node> nodes,
                const Strings& classes, LabelList& list) {
  bool has_na = false;
  for (Index i = 0; i < classes.size(); ++i) {
    has_na = has_na || is_na(classes[i]);
    if (classes[i].empty() || (is_na(classes[i]) && !data.na.is(false))) nodes[i] = kUnknownNode;
  }
  if (comm.any(has_na) && !data.na.is_set() && !table.all_in(column, is_numeric)) {
    table.ask("a label such as NA may be a class or a missing value",
              {{"data.na=true", "its node has no label"}, {"data.na=false", "it is a class"}});
  }
  list.add(nodes, classes);
}

/// Row i labels node i, counted from 0 or from 1, whichever gives every row a node.
void read_by_position(Input& input, const TextTable& table, Index column, const DataSettings& data, const Nodes& nodes,
                      LabelList& list) {
  const Comm& comm = input.comm();
  Strings classes;
  std::vector<Index> positions;
  Dialect dialect = table.dialect;
  dialect.empty_rows = EmptyRows::kKeep;
  const auto parse = [&](const TextBlock& block) {
    Strings cells;
    for (RowCursor row(block, dialect); row.next();) cells.push_back(row[column]);
    return cells;
  };
  const Index rows = input.read_counted(parse, [&](const Strings& cells, Index first) {
    for (Index i = 0; i < cells.size(); ++i) {
      positions.push_back(first + i);
      classes.push_back(cells[i]);
    }
  });
  for (const Index first : data.first_row.is_set() ? std::vector{*data.first_row} : std::vector<Index>{0, 1}) {
    Strings ids;
    for (const Index position : positions) ids.push_back(std::to_string(first + position));
    const Buffer<Node> found = locate(comm, nodes, ids, side_named(data.label_side));
    if (!data.first_row.is_set() && comm.any(std::ranges::count(found, kUnknownNode) > 0)) continue;
    UnknownRows unknown(comm, input.name());
    unknown.count(ids, found, {});
    note("The rows of {} have no ids, so the first labels node {}{}", input.name(), first, unknown.dropped(nodes, ""));
    return add_labels(comm, table, column, data, found, classes, list);
  }
  std::vector<Reading> readings{{"data.first_row=0", "the first row labels node 0"},
                                {"data.first_row=1", "it labels node 1"}};
  if (table.names.empty() && !data.label_header.is_set())
    readings.push_back({"data.label_header=true", "it is a header"});
  table.ask(fmt::format("its {} rows have no ids, and not each has a node of its number", format_count(rows)),
            readings);
}

}  // namespace

Labels load_labels(const Comm& comm, const Path& path, const DataSettings& data, const Nodes& nodes) {
  Input input(comm, path);
  if (is_hdf5(input)) return read_hdf5_labels(input, nodes);
  TextTable table(input, data, {.header = data.label_header, .named_columns = data.label_columns});
  const bool is_one_column = table.dialect.width == 1;
  if (is_one_column && table.names.empty() && !data.label_header.is_set() && !table.sample.empty() &&
      is_usual(table.sample[0][0], ColumnKind::kLabel))
    table.take_header();
  std::vector<Index> columns{0};
  if (!data.label_columns.empty()) columns = table.select("data.label_columns", data.label_columns);
  if (data.label_columns.empty() && !is_one_column) columns = usual_columns(table, input, ColumnKind::kLabel, kAdvice);
  if (columns.empty() || columns.size() > 2)
    fail("data.label_columns is {}, expected an id and a label", quote(data.label_columns));
  table.dialect.ragged_advice = "; a node with several labels has a row for each";

  LabelList list(comm);
  std::string dropped;
  if (columns.size() == 1) {
    read_by_position(input, table, columns[0], data, nodes, list);
  } else {
    dropped = read_annotations(input, table, columns, nodes, side_named(data.label_side), kAdvice,
                               [&](const CellColumns& rows, const Buffer<Node>& found) {
                                 add_labels(comm, table, columns[1], data, found, rows.cells[1], list);
                               });
  }
  Labels labels = list.build(nodes);
  if (labels.classes.empty()) fail("{} labels no node", input.name());
  Index labelled = 0;
  for (Index node = 0; node < labels.of_node.rows(); ++node) labelled += labels.of_node.degree(node) > 0 ? 1 : 0;
  note("Labels: {} ({}; {}{}): {} classes on {} nodes{}", input.name(), table.describe(),
       table.describe(columns.back()), columns.size() == 2 ? " of " + table.describe(columns[0]) : "",
       format_count(std::ssize(labels.classes)), format_count(comm.sum(labelled)), dropped);
  return labels;
}

}  // namespace krein::io
