#include <fmt/compile.h>

#include <cmath>

#include "cli/run_arguments.hpp"
#include "core/log.hpp"
#include "io/lists.hpp"
#include "io/ordered_text.hpp"
#include "run/likelihood.hpp"
#include "run/neighbors.hpp"

namespace krein::cli {
namespace {

struct Arguments : RunArguments {
  Path pairs;
};

void score(const Comm& comm, const Arguments& arguments) {
  const Model model = arguments.load(comm);
  const std::string_view estimand = estimand_of(model);
  // Held back, so that a file that is refused at once prints nothing.
  std::string header = fmt::format("source\ttarget\tscore{}{}\n", estimand.empty() ? "" : "\t", estimand);
  Index undefined = 0;
  io::read_pairs(comm, arguments.pairs, arguments.list_settings(), [&](const Strings& sources, const Strings& targets) {
    const Buffer<Arc> pairs = require_pairs(comm, model.nodes, sources, targets, arguments.pairs.string());
    const Buffer<float> scores = score_pairs(comm, model.embedding(), pairs);
    const Buffer<float> estimates = estimand.empty() ? Buffer<float>() : estimate(comm, model, pairs, scores);
    undefined += std::ranges::count_if(estimates, [](float value) { return std::isnan(value); });
    const auto format = [&](Index i, std::string& text) {
      fmt::format_to(std::back_inserter(text), FMT_COMPILE("{}\t{}\t{}"), io::as_cell(sources[i]),
                     io::as_cell(targets[i]), scores[i]);
      if (!estimand.empty()) fmt::format_to(std::back_inserter(text), FMT_COMPILE("\t{}"), estimates[i]);
      text.push_back('\n');
    };
    print(comm, std::exchange(header, {}));
    io::write_in_order(comm, Partition(comm, sources.size()), 4, format,
                       [&](std::string_view text) { print(comm, text); });
  });
  print(comm, header);
  if (undefined = comm.sum(undefined); undefined > 0) {
    note("The {} is nan for {} pairs that training never drew: a node with itself, or one held out or without edges",
         estimand, format_count(undefined));
  }
}

}  // namespace

void add_score(const Command& program) {
  const auto arguments = std::make_shared<Arguments>();
  const Command command = program.subcommand("score", "Score listed pairs of nodes");
  arguments->declare(command);
  command.required("--pairs", arguments->pairs, "Rows of source and target");
  command.runs([arguments](const Comm& comm) { score(comm, *arguments); });
}

}  // namespace krein::cli
