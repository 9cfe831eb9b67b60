#include "io/read/column_names.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "io/read/row.hpp"

namespace krein::io {
namespace {

/// Words between blanks, the most exact first: whole names, and then what a name may end with.
struct Vocabulary {
  std::string_view names;
  std::string_view endings;
};

// In the order of `ColumnKind`.
constexpr auto kUsual = std::to_array<Vocabulary>({
    {" weight weights w value count rating strength score similarity ", " weight score count rating similarity "},
    {" time timestamp datetime date year ts unixtime epoch day month createdat ", " timestamp date year "},
    {" type relation predicate rel label interaction kind category class layer key timeset start end ",
     " type relation label "},
    {" distance dist length cost km miles duration pvalue pval ", " distance dist length cost km miles duration time "},
    {" id nodeid node ids nodes vertex name key word ", ""},
    {" label labels class classlabel category group community target ", ""},
    {" split role set ", ""},
});

/// Names for the two ends of an edge.
struct EndNames {
  std::string_view sources;
  std::string_view targets;
};

constexpr EndNames kSides{
    " user uid customer client buyer reviewer visitor viewer listener reader member student patient person player "
    "author actor session playlist drug gene ",
    " item iid movie film product asin book isbn song track artist album business game anime recipe venue poi article "
    "paper video app course job tag disease "};

// The most exact first. A start and an end are as often times or positions.
constexpr auto kFamilies = std::to_array<EndNames>({
    {" source src ", " target dst dest destination tgt trg "},
    {" from ", " to "},
    {" head subject ", " tail object "},
    {" id1 node1 nodea vertex1 user1 protein1 gene1 numericid1 ",
     " id2 node2 nodeb vertex2 user2 protein2 gene2 numericid2 "},
    {" child citing sender follower origin ", " parent ancestor cited receiver recipient followee destination dest "},
    kSides,
    {" id node user ", " parent friend neighbor neighbour follows "},
    {" start ", " end "},
});

/// In lower case, without punctuation.
std::string bare(std::string_view name) {
  std::string word;
  for (const unsigned char letter : lower_case(name.substr(0, 64))) {
    if (std::isalnum(letter) != 0 || letter > 0x7F) word += static_cast<char>(letter);
  }
  return word;
}

size_t place_in(std::string_view words, std::string_view word) { return words.find(fmt::format(" {} ", word)); }

/// The place of a name that may go on as in `user_id`, or `kNotFound`.
size_t place_of_end(std::string_view words, std::string_view name) {
  static constexpr auto kEndings =
      std::to_array<std::string_view>({"", "id", "nodeid", "node", "idx", "index", "name"});
  const std::string word = bare(name);
  for (size_t i = 0; i < kEndings.size(); ++i) {
    const size_t place =
        word.ends_with(kEndings[i]) ? place_in(words, word.substr(0, word.size() - kEndings[i].size())) : kNotFound;
    if (place != kNotFound) return (i * words.size()) + place;
  }
  return kNotFound;
}

template <class Place>
std::optional<Index> first_placed(std::span<const std::string> names, const Place& place) {
  const auto best = std::ranges::min_element(names, {}, place);
  return best != names.end() && place(*best) != kNotFound ? std::optional(best - names.begin()) : std::nullopt;
}

std::optional<Index> end_among(std::span<const std::string> names, std::string_view words) {
  return first_placed(names, [&](const std::string& name) { return place_of_end(words, name); });
}

size_t place_of(std::string_view name, ColumnKind kind) {
  const Vocabulary& usual = kUsual[static_cast<size_t>(kind)];
  const std::string word = bare(name);
  if (const size_t place = place_in(usual.names, word); place != kNotFound) return place;
  for (size_t start = 1; start < word.size(); ++start) {
    if (place_in(usual.endings, word.substr(start)) != kNotFound) return usual.names.size();
  }
  return kNotFound;
}

/// Two names that differ only in how they start, as `from_station` and `to_station` do.
std::optional<EndColumns> ends_by_prefix(std::span<const std::string> names) {
  static constexpr auto kPrefixes =
      std::to_array<EndNames>({{"source", "target"}, {"src", "dst"}, {"from", "to"}, {"start", "end"}});
  std::vector<std::string> words(std::min<size_t>(names.size(), 256));
  std::ranges::transform(names.first(words.size()), words.begin(), bare);
  for (const auto& [from, to] : kPrefixes) {
    for (Index source = 0; source < std::ssize(words); ++source) {
      if (!words[source].starts_with(from)) continue;
      const std::string rest = words[source].substr(from.size());
      const auto target = std::ranges::find(words, std::string(to) + rest);
      if (target == words.end() || rest.empty() || is_digit(rest.back()) || is_usual(rest, ColumnKind::kTime)) continue;
      return EndColumns{source, target - words.begin()};
    }
  }
  return std::nullopt;
}

}  // namespace

bool is_usual(std::string_view name, ColumnKind kind) { return place_of(name, kind) != kNotFound; }

bool is_exact(std::string_view name, ColumnKind kind) { return place_of(name, kind) == 0; }

std::optional<Index> find_usual(std::span<const std::string> names, ColumnKind kind) {
  return first_placed(names, [kind](const std::string& name) { return place_of(name, kind); });
}

bool is_frame_index(std::string_view name) {
  return name.empty() || name.starts_with("Unnamed: ") || name == "index" || name == "level_0" || name == "...1";
}

bool ends_with_id(std::string_view name) {
  if (name.size() < 3 || !lower_case(name).ends_with("id")) return false;
  const auto before = static_cast<unsigned char>(name[name.size() - 3]);
  return std::isalpha(before) == 0 || (name[name.size() - 2] == 'I' && std::islower(before) != 0) || is_entity(name);
}

bool is_entity(std::string_view name) {
  return place_of_end(kSides.sources, name) != kNotFound || place_of_end(kSides.targets, name) != kNotFound;
}

std::optional<EndColumns> find_ends(std::span<const std::string> names) {
  for (const EndNames& family : kFamilies) {
    if (&family == &kFamilies.back()) {
      if (const std::optional<EndColumns> ends = ends_by_prefix(names)) return ends;
    }
    const std::optional<Index> source = end_among(names, family.sources);
    const std::optional<Index> target = end_among(names, family.targets);
    if (source && target) return EndColumns{*source, *target};
  }
  std::optional<Index> source;
  std::optional<Index> target;
  for (const EndNames& family : kFamilies) {
    if (!source && family.sources != kSides.sources) source = end_among(names, family.sources);
    if (!target) target = end_among(names, family.targets);
  }
  return source && target ? std::optional(EndColumns{*source, *target}) : std::nullopt;
}

std::optional<Index> find_relation(std::span<const std::string> names) {
  return end_among(names,
                   " relation predicate rel relationship relationtype reltype relationshiptype edgetype etype "
                   "linktype metaedge ");
}

std::optional<EndColumns> find_end_types(std::span<const std::string> names) {
  std::vector<std::string> stems;
  for (const std::string& name : names) {
    const std::string word = bare(name);
    stems.push_back(word.ends_with("type") ? word.substr(0, word.size() - 4) : "");
  }
  for (const EndNames& family : std::span(kFamilies).first(4)) {
    const std::optional<Index> source = end_among(stems, family.sources);
    const std::optional<Index> target = end_among(stems, family.targets);
    if (source && target) return EndColumns{*source, *target};
  }
  return std::nullopt;
}

Sidedness sides_of(const std::string& source, const std::string& target) {
  const auto are_sides = [](std::string_view a, std::string_view b) {
    return place_of_end(kSides.sources, a) != kNotFound && place_of_end(kSides.targets, b) != kNotFound;
  };
  if (are_sides(source, target) || are_sides(target, source)) return Sidedness::kTwo;
  if (!ends_with_id(source) || !ends_with_id(target) || find_ends(std::array{source, target})) return Sidedness::kOne;
  const std::string first = bare(source);
  const std::string second = bare(target);
  const bool akin = first.find(second.substr(0, second.size() - 2)) != kNotFound ||
                    second.find(first.substr(0, first.size() - 2)) != kNotFound;
  return !akin && (is_entity(source) || is_entity(target)) ? Sidedness::kDoubtful : Sidedness::kOne;
}

std::vector<std::string> list_items(std::string_view list) {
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

std::optional<Index> find_named(std::span<const std::string> names, std::string_view name) {
  auto found = std::ranges::find(names, name);
  if (found == names.end()) found = std::ranges::find(names, lower_case(name), lower_case);
  return found == names.end() ? std::nullopt : std::optional(found - names.begin());
}

std::vector<Index> select_columns(std::string_view key, std::string_view list, std::string_view file,
                                  std::span<const std::string> names, Index width) {
  std::vector<Index> columns;
  for (const std::string& item : list_items(list)) {
    if (const std::optional<Index> named = find_named(names, item); named && !to_whole_number(item)) {
      columns.push_back(*named);
      continue;
    }
    const size_t dash = item.find('-');
    const std::optional<Index> first = to_whole_number(item.substr(0, dash));
    const std::optional<Index> last = dash == kNotFound ? first : to_whole_number(item.substr(dash + 1));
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
