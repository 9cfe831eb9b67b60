#include "cli/command.hpp"
#include "core/log.hpp"
#include "io/file.hpp"
#include "io/graph_file.hpp"
#include "io/load.hpp"

namespace krein::cli {

void add_convert(const Command& program) {
  struct Arguments {
    GraphArguments graph;
    Path out;
  };
  const Command command =
      program.subcommand("convert", "Write a graph, its features and labels as one HDF5 file, which loads fastest");
  const auto given = std::make_shared<Arguments>();
  given->graph.declare(command);
  command.required("--out", given->out, "The file to write; pass it to any command as --edges");
  command.runs([given](const Comm& comm) {
    Settings settings = given->graph.settings(comm);
    comm.on_root([&] { io::require_absent(given->out); });
    io::write_graph_file(comm, given->out, io::load_dataset(comm, settings));
    note("Wrote {}", given->out.string());
  });
}

}  // namespace krein::cli
