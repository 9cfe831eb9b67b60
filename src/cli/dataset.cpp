#include <cmath>

#include "cli/command.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "dataset/rmat.hpp"
#include "dataset/wordnet.hpp"
#include "io/file.hpp"

namespace krein::cli {
namespace {

/// Counts are read as doubles, so that 1e8 is one.
Index whole(std::string_view option, double value, Index least, Index most) {
  if (value != std::floor(value) || value < static_cast<double>(least) || value > static_cast<double>(most)) {
    fail("{} is {}, expected a whole number from {} to {}", option, value, least, most);
  }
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
  command.required("--out", given->out, "The edge list to write");
  command.option("--seed", given->seed, "Fixes the graph");
  command.runs([given](const Comm& comm) {
    const Index nodes = whole("--nodes", given->nodes, 2, kMaxNodes);
    const Index edges = whole("--edges", given->edges, 1, Index{1} << 48U);
    comm.on_root([&] {
      io::require_absent(given->out);
      dataset::write_rmat(given->out, nodes, edges, given->seed);
    });
    note("Wrote {} edges to {}", format_count(edges), given->out.string());
  });
}

void add_wordnet(const Command& command) {
  struct Arguments {
    Path out;
    std::string root = "entity.n.01";
    Path source = "/usr/share/wordnet";
  };
  const auto given = std::make_shared<Arguments>();
  command.required("--out", given->out, "The folder for edges.tsv, features.svm, labels.tsv and vocabulary.txt");
  command.option("--root", given->root, "Only this synset and those below it, such as mammal.n.01");
  command.option("--source", given->source, "The folder of WordNet's data.noun and index.noun, if not Debian's");
  command.runs([given](const Comm& comm) {
    comm.on_root([&] { dataset::write_wordnet(given->source, given->root, given->out); });
  });
}

}  // namespace

void add_dataset(const Command& program) {
  const Command command = program.subcommand("dataset", "Make a graph to try Krein on");
  add_wordnet(command.subcommand("wordnet", "The hierarchy of English nouns, with their definitions as features"));
  add_rmat(command.subcommand("rmat", "A random graph of any size, with skewed degrees"));
}

}  // namespace krein::cli
