#include "io/read/column_names.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "io/read/row.hpp"

namespace krein::io {

std::vector<std::string> listed(std::string_view list) {
  if (list.starts_with('[') && list.ends_with(']')) list = list.substr(1, list.size() - 2);
  Fields items;
  items.split(list, ',');
  items.trim_to(0);
  return {items.begin(), items.end()};
}

std::string columns_in_words(std::span<const std::string> names, Index width) {
  std::string text = fmt::format("{} column{}", width, width == 1 ? "" : "s");
  for (size_t i = 0; i < std::min<size_t>(names.size(), 12); ++i) text += (i == 0 ? ": " : ", ") + quote(names[i]);
  return text + (names.size() > 12 ? ", ..." : "");
}

bool counts_up(std::span<const std::string> cells, Index first) {
  return std::ranges::all_of(cells, [&](const std::string& cell) { return cell == std::to_string(first++); });
}

bool is_usual(std::string_view name, Usual kind) {
  static constexpr std::array<std::string_view, 6> kNames{
      " source src from id1 node1 nodea sourceid srcid fromid fromnode fromnodeid sourcenode start startid head child "
      "citing user userid user1 vertex1 protein1 gene1 numericid1 origin sender follower ",
      " target dst dest destination to id2 node2 nodeb targetid dstid toid tonode tonodeid targetnode end endid tail "
      "parent ancestor cited item itemid movieid user2 vertex2 protein2 gene2 numericid2 receiver recipient followee ",
      " weight weights w value count rating strength score ",
      " id ids node nodes nodeid name vertex key index word ",
      " label labels class category group community target ",
      " split role set "};
  std::string word = " ";
  for (const unsigned char letter : lower_case(name.substr(0, 64))) {
    if (std::isalnum(letter) != 0 || letter > 0x7F) word += static_cast<char>(letter);
  }
  return kNames[static_cast<size_t>(kind)].find(word + ' ') != std::string_view::npos;
}

std::vector<Index> select_columns(std::string_view key, std::string_view list, std::string_view file,
                                  std::span<const std::string> names, Index width) {
  std::vector<Index> columns;
  for (const std::string& item : listed(list)) {
    const auto named = std::ranges::find(names, lower_case(item), lower_case);
    if (named != names.end() && !to_whole_number(item)) {
      columns.push_back(named - names.begin());
      continue;
    }
    const size_t dash = item.find('-');
    const std::optional<Index> first = to_whole_number(item.substr(0, dash));
    const std::optional<Index> last = dash == std::string::npos ? first : to_whole_number(item.substr(dash + 1));
    if (!first || !last || *first < 1 || *last < *first || *last > width) {
      fail("{} names the column {}, but {} has {}", key, quote(item), file, columns_in_words(names, width));
    }
    for (Index column = *first; column <= *last; ++column) columns.push_back(column - 1);
  }
  std::vector<Index> sorted = columns;
  std::ranges::sort(sorted);
  if (std::ranges::adjacent_find(sorted) != sorted.end())
    fail("{} is {}, which names a column twice", key, quote(list));
  return columns;
}

}  // namespace krein::io
