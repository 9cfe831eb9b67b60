#pragma once

#include <sstream>
#include <string>
#include <vector>

namespace krein::test {

using Cells = std::vector<std::string>;

/// The tab-separated rows below a header.
inline std::vector<Cells> rows_of(const std::string& text) {
  std::vector<Cells> rows;
  std::istringstream lines(text.substr(text.find('\n') + 1));
  for (std::string line; std::getline(lines, line);) {
    std::istringstream cells(line);
    rows.emplace_back();
    for (std::string cell; std::getline(cells, cell, '\t');) rows.back().push_back(cell);
  }
  return rows;
}

}  // namespace krein::test
