#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/types.hpp"

// What the names of columns mean, in a header or in a setting.
namespace krein::io {

/// What a column's name says it holds.
enum class Usual : std::uint8_t { kSource, kTarget, kWeight, kId, kLabel, kRole };
bool is_usual(std::string_view name, Usual kind);

/// Whether the cells are `first`, `first` + 1 and so on, as the names of unnamed columns are.
bool counts_up(std::span<const std::string> cells, Index first);

/// The columns that the setting `key` lists: names, numbers from 1, and ranges such as 2-10.
std::vector<Index> select_columns(std::string_view key, std::string_view list, std::string_view file,
                                  std::span<const std::string> names, Index width);

/// The items of such a list.
std::vector<std::string> listed(std::string_view list);

/// "3 columns: 'a', 'b', 'c'"
std::string columns_in_words(std::span<const std::string> names, Index width);

}  // namespace krein::io
