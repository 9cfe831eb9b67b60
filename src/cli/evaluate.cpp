#include <nlohmann/json.hpp>

#include "cli/run_arguments.hpp"
#include "core/error.hpp"
#include "core/stopwatch.hpp"
#include "eval/format.hpp"
#include "eval/protocol.hpp"
#include "io/graph_file.hpp"
#include "io/load.hpp"
#include "run/folder.hpp"

namespace krein::cli {
namespace {

constexpr Index kUnset = std::numeric_limits<Index>::min();
constexpr std::array<std::string_view, 3> kRoles{"train", "valid", "test"};

struct Arguments : RunArguments {
  Path edges;
  std::string split;
  Index queries = kUnset;
  bool json = false;
};

/// Unless told, all that fit in some tens of seconds of one core.
Index most_queries(const Arguments& arguments, const Model& model) {
  constexpr Index kMultiplyAdds = 3'000'000'000'000;
  if (arguments.queries != kUnset) return arguments.queries == 0 ? kMaxNodes : arguments.queries;
  return std::max<Index>(1000, kMultiplyAdds / (model.nodes.total() * (model.similarity->shape.lifted + 30)));
}

/// Unless told, the last role that has edges.
Role role_to_evaluate(const Comm& comm, const Arguments& arguments, const HeldOut& held) {
  if (!arguments.split.empty()) return static_cast<Role>(std::ranges::find(kRoles, arguments.split) - kRoles.begin());
  if (comm.any(held.test.entries() > 0)) return Role::kTest;
  return comm.any(held.valid.entries() > 0) ? Role::kValid : Role::kTrain;
}

void check(const Arguments& arguments) {
  if (arguments.queries != kUnset && arguments.queries < 0)
    fail("--queries {}: expected a count, or 0 for all", arguments.queries);
  if (arguments.split.empty()) return;
  if (std::ranges::count(kRoles, arguments.split) == 0)
    fail("--split {}: expected train, valid or test", arguments.split);
  if (!arguments.edges.empty()) fail("--split and --edges both say which edges to rank; give one");
}

void evaluate(const Comm& comm, const Arguments& arguments) {
  check(arguments);
  const Model model = arguments.load(comm);
  const auto [dataset, held] =
      io::GraphFile(comm, open_run(comm, arguments.run, &RunPaths::graph)).read_split(model.nodes);
  const Index most = most_queries(arguments, model);
  std::string_view split = "held-out";
  SparseRows listed;
  Question question;
  if (arguments.edges.empty()) {
    const Role role = role_to_evaluate(comm, arguments, held);
    split = kRoles.at(static_cast<size_t>(role));
    question = question_for(comm, model.settings, dataset, held, role, most);
  } else {
    listed = io::load_edges(comm, arguments.edges, model.settings, model.nodes);
    question = question_for(comm, model.settings, dataset, held, listed, most);
  }

  const Stopwatch watch;
  const Metrics metrics = measure(comm, model.embedding(), question);
  if (metrics.queries == 0) fail("there are no {} edges to rank", split);
  Json json = to_json(metrics);
  json["split"] = split;
  json["seconds"] = watch.seconds();
  print(comm, (arguments.json ? json.dump() : fmt::format("{}: {}", split, describe(metrics))) + "\n");
}

}  // namespace

void add_evaluate(const Command& program) {
  const auto arguments = std::make_shared<Arguments>();
  const Command command = program.subcommand("evaluate", "Measure how well a run ranks edges among all pairs");
  arguments->declare(command);
  command.option("--edges", arguments->edges, "Held-out edges to rank, with the run's own left out of the rivals");
  command.option("--split", arguments->split, "The run's train, valid or test edges; by default the last that it has");
  command.option("--queries", arguments->queries, "Ask about a sample of this many nodes; 0 is all");
  command.flag("--json", arguments->json, "Print one JSON object");
  command.runs([arguments](const Comm& comm) { evaluate(comm, *arguments); });
}

}  // namespace krein::cli
