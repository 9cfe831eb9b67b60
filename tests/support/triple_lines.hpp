#pragma once

#include <fmt/core.h>

#include <set>
#include <sstream>

#include "core/random.hpp"
#include "support/inputs.hpp"

// Triples as sets of lines, which do not depend on how nodes are numbered or spread.
namespace krein::test {

using Lines = std::set<std::string>;

inline std::vector<std::string> words_of(const std::string& text, char separator) {
  std::vector<std::string> words;
  std::istringstream stream(text);
  for (std::string word; std::getline(stream, word, separator);) words.push_back(word);
  return words;
}

inline std::string text_of(const Lines& lines) {
  std::string text;
  for (const std::string& line : lines) (text += line) += '\n';
  return text;
}

/// `head relation tail`, of all ranks. Checks the form: rows ascend, and each triple has its inverse.
inline Lines lines_of(const Dataset& dataset, const SparseRows& triples) {
  const std::vector<std::string> ids = words_of(ids_text(dataset.nodes), '|');
  std::array<std::string, 2> mine;
  for (Index row = 0; row < triples.rows(); ++row) {
    for (Index entry = triples.offsets[row]; entry < triples.offsets[row + 1]; ++entry) {
      const Relation relation = relation_of(triples, entry);
      if (entry > triples.offsets[row]) {
        CHECK(std::pair(relation_of(triples, entry - 1), triples.columns[entry - 1]) <
              std::pair(relation, triples.columns[entry]));
      }
      const std::array<std::string_view, 2> ends{dataset.nodes.ids[row], ids[triples.columns[entry]]};
      mine[relation % 2] += fmt::format("{} {} {}\n", ends[relation % 2], dataset.relations.names[relation / 2],
                                        ends[1 - (relation % 2)]);
    }
  }
  const auto gathered = [](const std::string& text) {
    const Buffer<char> all = world().concatenate(text);
    const std::vector<std::string> lines = words_of({all.begin(), all.end()}, '\n');
    return Lines(lines.begin(), lines.end());
  };
  Lines forward = gathered(mine[0]);
  CHECK(forward == gathered(mine[1]));
  return forward;
}

inline Lines lines_of(const Dataset& dataset) { return lines_of(dataset, dataset.triples); }

/// Among the nodes n0, n1, ..., with loops, and with pairs that several relations join.
inline Lines random_lines(int nodes, int relations, int count, Index seed) {
  Random random(seed, Purpose::kSplit);
  Lines lines;
  for (int i = 0; i < count; ++i) {
    const std::array draws{random.bits() % nodes, random.bits() % relations, random.bits() % nodes};
    lines.insert(fmt::format("n{} r{} n{}", draws[0], draws[1], draws[2]));
  }
  return lines;
}

/// Node i has the type t(i modulo `types`).
inline InputFile types_file(int nodes, int types) {
  std::string text = "id type\n";
  for (int node = 0; node < nodes; ++node) text += fmt::format("n{} t{}\n", node, node % types);
  return {"data.types", "types.txt", text};
}

}  // namespace krein::test
