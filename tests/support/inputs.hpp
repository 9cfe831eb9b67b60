#pragma once

#include <string>
#include <vector>

#include "graph/dataset.hpp"
#include "support/world.hpp"

namespace krein::test {

/// A file for `load`: the setting that names it, its name and its content.
struct InputFile {
  std::string key;
  std::string name;
  std::string content;
};

inline InputFile edges_file(std::string content, std::string name = "edges.txt") {
  return {"data.edges", std::move(name), std::move(content)};
}
inline InputFile features_file(std::string content, std::string name = "features.txt") {
  return {"data.features", std::move(name), std::move(content)};
}

/// Writes the files and loads them on all ranks.
Dataset load(const std::vector<InputFile>& files, std::vector<std::string> assignments = {});

/// The message with which that fails, or an empty one.
std::string refusal(const std::vector<InputFile>& files, const std::vector<std::string>& assignments = {});

std::string gzipped(std::string_view text);

/// All ranks' rows as one text, on every rank.
std::string ids_text(const Nodes& nodes);                                 ///< a|b|c|
std::string rows_text(const Nodes& nodes, const SparseRows& rows);        ///< a:b*2,c,|b:a*2,|c:a,|
std::string features_text(const Nodes& nodes, const Features& features);  ///< a:0=1.5,2=1,|b:|

inline std::string edges_text(const Dataset& dataset) { return rows_text(dataset.nodes, dataset.edges); }
inline std::string features_text(const Dataset& dataset) { return features_text(dataset.nodes, dataset.features); }

}  // namespace krein::test

/// Checks that the text has the part, and shows the text if not.
#define CHECK_SAYS(text, part)                    \
  do {                                            \
    const std::string said = (text);              \
    INFO(said);                                   \
    CHECK(::krein::test::contains(said, (part))); \
  } while (false)
