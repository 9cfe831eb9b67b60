#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/types.hpp"

// What the names of columns mean, in a header or in a setting.
namespace krein::io {

/// What a column's name says it holds.
enum class ColumnKind : std::uint8_t { kWeight, kTime, kType, kDistance, kId, kLabel, kRole };
bool is_usual(std::string_view name, ColumnKind kind);
bool is_exact(std::string_view name, ColumnKind kind);  ///< `weight`, `id` and so on, in any case

/// The most exact such name, and of equals the first.
std::optional<Index> find_usual(std::span<const std::string> names, ColumnKind kind);

/// The column of this very name, or else of that name in another case.
std::optional<Index> find_named(std::span<const std::string> names, std::string_view name);

bool is_frame_index(std::string_view name);  ///< as pandas and R name, or do not name, their rows' numbers
bool ends_with_id(std::string_view name);    ///< `user_id` or `movieId`, but not `valid`
bool is_entity(std::string_view name);       ///< a kind of user or of item

struct EndColumns {
  Index source;
  Index target;
};

/// The most exact pair of names for the ends of an edge.
std::optional<EndColumns> find_ends(std::span<const std::string> names);

/// `relation`, `predicate`, `edge_type` and the like.
std::optional<Index> find_relation(std::span<const std::string> names);

/// `head_type` and `tail_type`, and the like.
std::optional<EndColumns> find_end_types(std::span<const std::string> names);

/// Whether the names of an edge's ends say that they are different kinds of thing.
enum class Sidedness : std::uint8_t { kOne, kTwo, kDoubtful };
Sidedness sides_of(const std::string& source, const std::string& target);

/// Whether two ids are one word with a number after it, as node1 and node7 are.
inline bool is_numbered_alike(std::string_view a, std::string_view b) {
  const auto stem = [](std::string_view id) { return id.substr(0, id.find_last_not_of("0123456789") + 1); };
  return !stem(a).empty() && stem(a) != a && stem(a) == stem(b);
}

/// Whether the cells are `first`, `first` + 1 and so on, as the names of unnamed columns are.
bool counts_up(std::span<const std::string> cells, Index first);

/// The columns that the setting `key` lists: names, numbers from 1, and ranges such as 2-10.
std::vector<Index> select_columns(std::string_view key, std::string_view list, std::string_view file,
                                  std::span<const std::string> names, Index width);

/// The items of such a list.
std::vector<std::string> list_items(std::string_view list);

/// "3 columns: 'a', 'b', 'c'"
std::string columns_in_words(std::span<const std::string> names, Index width);

}  // namespace krein::io
