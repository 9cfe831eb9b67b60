// The commands that use a trained model.
#include <fmt/compile.h>

#include <array>

#include "cli/command.hpp"
#include "core/error.hpp"
#include "io/ordered_text.hpp"

namespace krein::cli {
namespace {

template <class Request>
struct Arguments {
  Path run;
  std::vector<std::string> overrides;
  Request request;

  static std::shared_ptr<Arguments> of(const Command& command) {
    auto given = std::make_shared<Arguments>();
    command.required("run", given->run, "The run folder");
    command.overrides(given->overrides);
    return given;
  }

  Run load(const Context& context) const { return context.load(run, overrides); }
};

constexpr const char* kBy =
    "similarity or ranker: the vectors alone, or the run's ranker, which is the default if it has one";

/// Prints the ranks' rows in order, and a header before the first, so that a refusal prints nothing.
void print_rows(const Context& context, std::string& header, size_t rows, Index values_per_row,
                const io::FormatRow& format) {
  const Comm& comm = *context.comm;
  print(context, std::exchange(header, {}));
  io::write_in_order(comm, Partition(comm, static_cast<Index>(rows)), values_per_row, format,
                     [&](std::string_view text) { print(context, text); });
}

/// A tab and a number. Formatting into an array is quicker than into the text.
template <class Number>
void append_cell(std::string& text, Number value) {
  std::array<char, 32> cell{'\t'};
  text.append(cell.data(), fmt::format_to(&cell[1], FMT_COMPILE("{}"), value));
}

/// Lines that each begin with a newline; none without relations.
std::string table_of_relations(const Measurement& found) {
  std::string text = found.relations.empty() ? "" : "\n\ntriples\tmrr\thits1\thits3\thits10\trelation";
  for (const auto& [name, values] : found.relations) {
    text += fmt::format("\n{:.0f}\t{:.4f}\t{:.4f}\t{:.4f}\t{:.4f}\t{}", values.at("triples"), values.at("mrr"),
                        values.at("hits1"), values.at("hits3"), values.at("hits10"), io::as_cell(name));
  }
  return text;
}

void add_evaluate(const Command& command) {
  struct Request : EvaluateRequest {
    bool json = false;
  };
  const auto given = Arguments<Request>::of(command);
  Request& request = given->request;
  command.option("--edges", file_of(request.edges),
                 "Held-out edges to rank, with the run's own left out of the rivals");
  command.option("--split", request.split, "The run's train, valid or test edges; by default the last that it has");
  command.option("--queries", request.queries, "Ask about a sample of this many nodes; 0 is all");
  command.option("--by", request.by, kBy);
  command.flag("--json", request.json, "Print one JSON object");
  command.runs([given](const Context& context) {
    const Measurement found = given->load(context).evaluate(given->request);
    print(context,
          (given->request.json ? found.json : found.split + ": " + found.text + table_of_relations(found)) + "\n");
  });
}

struct NeighborsOptions : NeighborsRequest {
  std::vector<std::string> names;
  bool all = false;
};

void neighbors(const Context& context, Arguments<NeighborsOptions>& given) {
  NeighborsOptions& request = given.request;
  const bool are_new = !file_of(request.new_nodes.features).empty() || !file_of(request.new_nodes.edges).empty();
  if (request.names.empty() && !request.all && !are_new) fail("name some nodes, or pass --all or --features");
  if (request.all && !request.names.empty()) fail("--all asks about every node, so name none");
  if (!request.names.empty()) request.ids = (*context.comm).is_root() ? Ids(request.names) : Ids();

  const Run run = given.load(context);
  std::string header = "source\trank\ttarget\tscore\n";
  run.neighbors(request, [&](const NeighborsResult& part) {
    print_rows(context, header, part.offsets.size() - 1, std::min(request.k, static_cast<Index>(run.size())),
               [&](Index row, std::string& text) {
                 const auto source = io::as_cell(part.sources[row]);
                 for (Index entry = part.offsets[row]; entry < part.offsets[row + 1]; ++entry) {
                   append_cell(text.append(source), 1 + entry - part.offsets[row]);
                   text.append(1, '\t').append(io::as_cell(part.targets[entry]));
                   append_cell(text, part.scores[entry]);
                   text.push_back('\n');
                 }
               });
  });
  print(context, header);
}

void add_neighbors(const Command& command) {
  const auto given = Arguments<NeighborsOptions>::of(command);
  NeighborsOptions& request = given->request;
  command.option("ids", request.names, "The nodes to ask about");
  command.flag("--all", request.all, "Ask about every node");
  command.option("--features", file_of(request.new_nodes.features), "Ask about new nodes, with these features");
  command.option("--edges", file_of(request.new_nodes.edges), "The new nodes' edges");
  command.option("-k", request.k, "How many to list for each; 10 by default");
  command.flag("--similar", request.similar,
               "List similar nodes of the same side, by cosine, in place of likely links");
  command.option("--candidates", file_of(request.candidates), "List only the nodes in this file");
  command.option("--candidate-features", file_of(request.new_candidates.features),
                 "Also list new nodes, with these features");
  command.option("--candidate-edges", file_of(request.new_candidates.edges), "The edges of those");
  command.flag("--exclude-known", request.exclude_known, "Leave out the edges of the run's graph");
  command.option("--exclude", file_of(request.exclude), "Leave out the edges in this file");
  command.option("--relation", request.relation, "List the likeliest tails under this relation");
  command.option("--side", request.side,
                 "Which end the nodes are: source or target in a bipartite graph, head or tail of a relation");
  command.option("--by", request.by, kBy);
  command.runs([given](const Context& context) { neighbors(context, *given); });
}

void add_score(const Command& command) {
  const auto given = Arguments<ScoreRequest>::of(command);
  command.required("--pairs", file_of(given->request.pairs),
                   "Rows of source and target, or of head, relation and tail");
  command.option("--by", given->request.by, kBy);
  command.runs([given](const Context& context) {
    const Run run = given->load(context);
    const std::string estimand = run.estimand(given->request.by);
    const bool are_triples = !run.relations().empty();
    std::string header = fmt::format("source\t{}target\tscore{}{}\n", are_triples ? "relation\t" : "",
                                     estimand.empty() ? "" : "\t", estimand);
    run.score(given->request, [&](const ScoreResult& part) {
      print_rows(context, header, part.scores.size(), 4, [&](Index i, std::string& text) {
        text.append(io::as_cell(part.sources[i])).push_back('\t');
        if (are_triples) text.append(io::as_cell(part.relations[i])).push_back('\t');
        text.append(io::as_cell(part.targets[i]));
        append_cell(text, part.scores[i]);
        if (!estimand.empty()) append_cell(text, part.estimates[i]);
        text.push_back('\n');
      });
    });
    print(context, header);
  });
}

void declare(const Command& command, ExportRequest& file) {
  command.required("--out", file.out, "The file to write");
  command.option("--format", file.format, export_formats());
  command.option("--relation", file.relation, "For mips: the relation that the queries ask about");
  command.option("--side", file.side, "For mips: whether the queries are its head or its tail");
}

void add_embed(const Command& command) {
  const auto given = Arguments<EmbedRequest>::of(command);
  EmbedRequest& request = given->request;
  command.option("--features", file_of(request.nodes.features), "A row of features for each node");
  command.option("--edges", file_of(request.nodes.edges), "Their edges, to one another and to old nodes");
  declare(command, request.file);
  command.option("--predictions", request.predictions, "Also write their labels here; for a supervised model");
  command.runs([given](const Context& context) { given->load(context).embed_nodes(given->request); });
}

void add_export(const Command& command) {
  const auto given = Arguments<ExportRequest>::of(command);
  declare(command, given->request);
  command.runs([given](const Context& context) { given->load(context).export_vectors(given->request); });
}

}  // namespace

void add_queries(const Command& program) {
  add_evaluate(program.subcommand("evaluate", "Measure how well a run ranks edges among all pairs"));
  add_neighbors(program.subcommand("neighbors", "List the nodes that score highest with some others"));
  add_score(program.subcommand("score", "Score listed pairs of nodes"));
  add_embed(program.subcommand("embed", "Compute the vectors of nodes that training never saw"));
  add_export(program.subcommand("export", "Write a run's vectors for another program"));
}

}  // namespace krein::cli
