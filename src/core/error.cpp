#include "core/error.hpp"

#include <algorithm>
#include <numeric>

namespace krein {
namespace {

size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t replaced = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string nearest_name(std::string_view typed, const std::vector<std::string>& names) {
  const auto last_part = [](std::string_view name) { return name.substr(name.rfind('.') + 1); };
  // A right name under a wrong section, or under none, is the commonest slip.
  return *std::ranges::min_element(names, {}, [&](const std::string& name) {
    return std::min(edit_distance(typed, name), 1 + (2 * edit_distance(last_part(typed), last_part(name))));
  });
}

}  // namespace krein
