// The commands that read or make a graph.
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

#include "cli/command.hpp"
#include "core/error.hpp"
#include "core/log.hpp"

namespace krein::cli {
namespace {

using Json = nlohmann::ordered_json;

/// A command that reads a graph and writes to `--out`.
template <class Request, class Action>
void add(const Command& command, const std::string& out, const Action& action) {
  const auto request = std::make_shared<Request>();
  declare(command, request->graph);
  command.required("--out", request->out, out);
  command.runs([request, action](const Context& context) { action(context, *request); });
}

void train(const Context& context, const TrainRequest& request) {
  for (const Measurement& found : context.train(request).metrics())
    print(context, found.split + ": " + found.text + "\n");
}

void propagate(const Context& context, const PropagateRequest& request) {
  std::string rows;
  for (const Measurement& found : context.propagate(request).metrics)
    rows += fmt::format("{}\t{:.0f}\t{:.4f}\n", found.split, found.values.at("nodes"), found.values.at("accuracy"));
  if (!rows.empty()) print(context, "split\tnodes\taccuracy\n" + rows);
}

std::string count(const Json& value) { return format_count(value.get<Index>()); }

/// How many there are, and a line for each of the largest.
std::string list_largest(std::string_view title, Json items, const char* size) {
  constexpr size_t kShown = 12;
  if (items.empty()) return "";
  std::stable_sort(items.begin(), items.end(), [&](const Json& a, const Json& b) { return a[size] > b[size]; });
  std::string text =
      fmt::format("{:<12}{}{}\n", title, count(items.size()), items.size() > kShown ? "; the largest:" : "");
  const auto names = [](const Json& list) {
    return fmt::format("{}", fmt::join(list.get<std::vector<std::string>>(), " or "));
  };
  for (size_t i = 0; i < std::min(items.size(), kShown); ++i) {
    const Json& item = items[i];
    text += fmt::format("{:>22}  {}", count(item[size]), item["name"].get<std::string>());
    if (item.contains("heads")) text += fmt::format(", from {} to {}", names(item["heads"]), names(item["tails"]));
    if (item.contains("features")) text += fmt::format(", with {} features", count(item["features"]));
    text += '\n';
  }
  return text;
}

std::string in_words(const Json& facts) {
  const auto size = [&](const char* part) { return format_bytes(facts["bytes"][part].get<double>()); };
  const Json& degree = facts["degree"];
  const bool directed = facts["directed"];
  std::string text =
      fmt::format("nodes       {}, of which {} have no edge\n", count(facts["nodes"]), count(facts["isolated"]));
  text += list_largest("types", facts["types"], "nodes");
  text += facts["relations"].empty()
              ? fmt::format("edges       {} {}, of total weight {:.10g}; {} self-loops dropped\n",
                            count(facts["edges"]), directed ? "directed" : "undirected",
                            facts["total_weight"].get<double>(), count(facts["self_loops"]))
              : fmt::format("triples     {}, between {} pairs of nodes; {} are self-loops\n", count(facts["triples"]),
                            count(facts["edges"]), count(facts["self_loops"]));
  text += list_largest("relations", facts["relations"], "triples");
  text +=
      fmt::format("{:<12}least {}, median {}, mean {:.1f}, greatest {}\n", directed ? "out-degree" : "degree",
                  count(degree["min"]), count(degree["median"]), degree["mean"].get<double>(), count(degree["max"]));
  text += fmt::format("components  {}; the largest has {} nodes\n", count(facts["components"]),
                      count(facts["largest_component"]));
  if (facts["features"] > 0) {
    text += fmt::format("features    {}, {}, in {}\n", count(facts["features"]),
                        facts["sparse_features"] ? "sparse" : "dense", size("features"));
  }
  if (facts["classes"] > 0) text += fmt::format("classes     {}\n", count(facts["classes"]));
  const std::string training =
      facts["bytes"].contains("training") ? ", and about " + size("training") + " to train" : "";
  return text + fmt::format("memory      {} for the graph{}, divided among the ranks\n", size("graph"), training);
}

void add_inspect(const Command& command) {
  const auto given = std::make_shared<std::pair<GraphInput, bool>>();
  declare(command, given->first);
  command.flag("--json", given->second, "Print JSON");
  command.runs([given](const Context& context) {
    const std::string json = context.inspect(given->first).json;
    print(context, given->second ? json + "\n" : in_words(Json::parse(json)));
  });
}

/// Counts are read as doubles, so that 1e8 is one.
Index whole(std::string_view option, double value) {
  if (value != std::floor(value) || std::abs(value) > 1e18) fail("{} is {}, expected a whole number", option, value);
  return static_cast<Index>(value);
}

void add_rmat(const Command& command) {
  struct Arguments {
    double nodes = 0;
    double edges = 0;
    Index seed = 0;
    Path out;
  };
  const auto given = std::make_shared<Arguments>();
  command.required("--nodes", given->nodes, "Ids are drawn from 0 to this, less one");
  command.required("--edges", given->edges, "Rows to write, loops and repeats included");
  command.required("--out", given->out, "The edge list to write, or - for standard output");
  command.option("--seed", given->seed, "Fixes the graph");
  command.runs([given](const Context& context) {
    context.write_dataset(
        RmatRequest{whole("--nodes", given->nodes), whole("--edges", given->edges), given->seed, given->out});
  });
}

void add_wordnet(const Command& command) {
  const auto given = std::make_shared<WordNetRequest>();
  command.required("--out", given->out, "The folder for edges.tsv, features.svm, labels.tsv and vocabulary.txt");
  command.option("--root", given->root, "Only this synset and those below it, such as mammal.n.01");
  command.flag("--relations", given->relations,
               "Triples of every kind of link among all parts of speech, and types.tsv");
  command.option("--source", given->source, "The folder of WordNet's data.noun and index.noun, if not Debian's");
  command.runs([given](const Context& context) { context.write_dataset(*given); });
}

}  // namespace

void add_training(const Command& program) {
  add<TrainRequest>(program.subcommand("train", "Learn a vector for every node"), "The run folder", train);
  add<TuneRequest>(
      program.subcommand("tune", "Try every combination of the values under tune., on validation"),
      "The folder for the runs, the table and the best settings",
      [](const Context& context, const TuneRequest& request) { print(context, context.tune(request).table); });
}

void add_graph_verbs(const Command& program) {
  add_inspect(program.subcommand("inspect", "Say how a graph is read, with its degrees, components and size"));
  add<PropagateRequest>(program.subcommand("propagate", "Label every node from the labels of a few"),
                        "Rows of id, label and the score of each class", propagate);
  add<ConvertRequest>(
      program.subcommand("convert", "Write a graph, its features and labels as one HDF5 file, which loads fastest"),
      "The file to write; pass it to any command as --edges",
      [](const Context& context, const ConvertRequest& request) { context.convert(request); });
  const Command dataset = program.subcommand("dataset", "Make a graph to try Krein on");
  add_wordnet(dataset.subcommand("wordnet", "The hierarchy of English nouns, with their definitions as features"));
  add_rmat(dataset.subcommand("rmat", "A random graph of any size, with skewed degrees"));
  program.subcommand("settings", "List every setting, with its default and meaning").runs([](const Context& context) {
    print(context, settings_reference());
  });
}

}  // namespace krein::cli
