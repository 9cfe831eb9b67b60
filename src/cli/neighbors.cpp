#include "run/neighbors.hpp"

#include <fmt/compile.h>

#include "cli/run_arguments.hpp"
#include "core/error.hpp"
#include "eval/top_k.hpp"
#include "graph/fetch.hpp"
#include "graph/split.hpp"
#include "io/graph_file.hpp"
#include "io/lists.hpp"
#include "io/load.hpp"
#include "io/ordered_text.hpp"
#include "run/folder.hpp"
#include "run/new_nodes.hpp"

namespace krein::cli {
namespace {

struct Arguments : RunArguments {
  std::vector<std::string> ids;
  bool all = false;
  Path features;
  Path edges;
  Index k = 10;
  Path candidates;
  bool exclude_known = false;
  Path exclude;
  std::string side;
};

/// This rank's share of the nodes that are asked about.
struct Queries {
  Strings ids;
  Matrix<float> fetched;  ///< holds the vectors, unless the model does
  Search search;
};

void check(const Arguments& arguments) {
  if (arguments.k < 1) fail("-k {}: expected at least 1", arguments.k);
  const bool are_new = !arguments.features.empty();
  if (arguments.ids.empty() && !arguments.all && !are_new) fail("name some nodes, or pass --all or --features");
  if (arguments.all && !arguments.ids.empty()) fail("--all asks about every node, so name none");
  if (are_new && (arguments.exclude_known || !arguments.exclude.empty()))
    fail("the nodes of --features are new, and have no edges to exclude");
  if (!are_new && !arguments.edges.empty()) fail("--edges belongs with --features; to leave edges out, use --exclude");
  if (!arguments.side.empty() && arguments.side != "source" && arguments.side != "target")
    fail("--side {}: expected source or target", arguments.side);
}

/// The root asks about the named nodes.
Strings named_ids(const Comm& comm, std::span<const std::string> names) {
  Strings ids;
  for (const std::string& id : names.first(comm.is_root() ? names.size() : 0)) ids.push_back(id);
  return ids;
}

/// Unless told, that of the first named node, or else the sources.
io::Side side_of_queries(const Comm& comm, const Arguments& arguments, const Nodes& nodes) {
  if (!arguments.side.empty() && !nodes.bipartite()) fail("--side is for bipartite graphs, and this one is not");
  bool is_target = arguments.side == "target";
  if (nodes.bipartite() && arguments.side.empty() && arguments.features.empty() && !arguments.ids.empty()) {
    const Strings first = named_ids(comm, std::span(arguments.ids).first(1));
    const Buffer<Node> found = io::require_nodes(comm, nodes, first, arguments.run.string());
    is_target = comm.any(!found.empty() && found[0] >= nodes.targets().begin);
  }
  return is_target ? io::Side::kTarget : io::Side::kSource;
}

/// No rows at all if nothing is to be left out.
SparseRows edges_to_exclude(const Comm& comm, const Arguments& arguments, const Model& model) {
  SparseRows edges;
  const auto add = [&](SparseRows more) {
    more.values.clear();
    edges = edges.rows() == 0 ? std::move(more) : merge_edges(edges, more);
  };
  if (arguments.exclude_known) {
    auto [dataset, held] = io::GraphFile(comm, open_run(comm, arguments.run, &RunPaths::graph)).read_split(model.nodes);
    for (SparseRows* known : {&dataset.edges, &held.valid, &held.test}) add(std::move(*known));
  }
  if (!arguments.exclude.empty())
    add(io::load_edges(comm, arguments.exclude, model.settings, model.nodes, io::UnknownIds::kDropEdge));
  return edges;
}

Queries known_nodes(const Comm& comm, const Arguments& arguments, const Model& model, io::Side side) {
  const Nodes& nodes = model.nodes;
  const View<const float> vectors = model.embedding().source;
  Queries queries;
  Buffer<Node> asked;
  if (arguments.all) {
    for (const Node row : owned_rows(nodes, nodes_on(nodes, side))) asked.push_back(nodes.owned().begin + row);
    queries.search.queries = vectors.slice((nodes.owned() & nodes_on(nodes, side)) - nodes.owned().begin);
  } else {
    asked = require_on_side(comm, nodes, named_ids(comm, arguments.ids), side, arguments.run.string());
    queries.fetched = fetch_rows(comm, nodes.partition, vectors, asked);
    queries.search.queries = queries.fetched;
  }
  queries.ids = fetch_ids(comm, nodes, asked);
  queries.search.excluded = with_neighbors(comm, nodes, asked, edges_to_exclude(comm, arguments, model));
  return queries;
}

/// All nodes of the feature file, or the named ones.
Queries new_nodes(const Comm& comm, const Arguments& arguments, const Model& model) {
  auto [nodes, outputs] = embed_file(comm, model, arguments.features, arguments.edges);
  Queries queries{nodes.ids, std::move(outputs)};
  if (!arguments.ids.empty()) {
    queries.ids = named_ids(comm, arguments.ids);
    const Buffer<Node> asked = io::require_nodes(comm, nodes, queries.ids, arguments.features.string());
    queries.fetched = fetch_rows(comm, nodes.partition, queries.fetched, asked);
  }
  queries.search.queries = queries.fetched.columns({0, model.similarity->shape.width});
  queries.search.excluded.offsets.assign(queries.fetched.rows + 1, 0);
  return queries;
}

Buffer<Node> candidate_rows(const Comm& comm, const Arguments& arguments, const Nodes& nodes, io::Side side) {
  Buffer<Node> rows = owned_rows(nodes, nodes_on(nodes, side));
  if (arguments.candidates.empty()) return rows;
  std::vector<bool> is_listed(nodes.owned().size());
  io::read_node_list(comm, arguments.candidates, arguments.list_settings(), [&](const Strings& ids) {
    const Buffer<Node> listed = require_on_side(comm, nodes, ids, side, arguments.candidates.string());
    for (const Node node : scatter(comm, listed, [&](Node sent) { return nodes.partition.owner(sent); }))
      is_listed[node - nodes.owned().begin] = true;
  });
  std::erase_if(rows, [&](Node row) { return !is_listed[row]; });
  if (!comm.any(!rows.empty())) fail("{} lists no candidates", arguments.candidates.string());
  return rows;
}

void neighbors(const Comm& comm, const Arguments& arguments) {
  check(arguments);
  const Model model = arguments.load(comm);
  const io::Side side = side_of_queries(comm, arguments, model.nodes);
  const io::Side opposite = side == io::Side::kSource ? io::Side::kTarget : io::Side::kSource;
  Queries queries =
      arguments.features.empty() ? known_nodes(comm, arguments, model, side) : new_nodes(comm, arguments, model);
  queries.search.candidates = candidate_rows(comm, arguments, model.nodes, opposite);
  queries.search.k = arguments.k;

  print(comm, "source\trank\ttarget\tscore\n");
  top_k(comm, model.embedding(), queries.search, [&](Range some, const SparseRows& best) {
    const Strings targets = fetch_ids(comm, model.nodes, best.columns);
    const auto format = [&](Index row, std::string& text) {
      const std::string_view source = io::as_cell(queries.ids[some.begin + row]);
      for (Index entry = best.offsets[row]; entry < best.offsets[row + 1]; ++entry) {
        fmt::format_to(std::back_inserter(text), FMT_COMPILE("{}\t{}\t{}\t{}\n"), source, 1 + entry - best.offsets[row],
                       io::as_cell(targets[entry]), best.values[entry]);
      }
    };
    io::write_in_order(comm, Partition(comm, some.size()), std::min(arguments.k, model.nodes.total()), format,
                       [&](std::string_view text) { print(comm, text); });
  });
}

}  // namespace

void add_neighbors(const Command& program) {
  const auto arguments = std::make_shared<Arguments>();
  const Command command = program.subcommand("neighbors", "List the nodes that score highest with some others");
  arguments->declare(command);
  command.option("ids", arguments->ids, "The nodes to ask about");
  command.flag("--all", arguments->all, "Ask about every node");
  command.option("--features", arguments->features, "Ask about new nodes, with these features");
  command.option("--edges", arguments->edges, "The new nodes' edges, for a graph convolution");
  command.option("-k", arguments->k, "How many to list for each; 10 by default");
  command.option("--candidates", arguments->candidates, "List only the nodes in this file");
  command.flag("--exclude-known", arguments->exclude_known, "Leave out the edges of the run's graph");
  command.option("--exclude", arguments->exclude, "Leave out the edges in this file");
  command.option("--side", arguments->side, "In a bipartite graph, whether to ask about source or target nodes");
  command.runs([arguments](const Comm& comm) { neighbors(comm, *arguments); });
}

}  // namespace krein::cli
