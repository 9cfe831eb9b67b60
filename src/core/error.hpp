#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "krein/error.hpp"

namespace krein {

/// Safe on any subset of the ranks: the program prints the lowest failing rank's message once and ends them all.
template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw Error(fmt::format(message, std::forward<Args>(args)...));
}

/// The name that takes the fewest edits to reach from `typed`.
std::string nearest_name(std::string_view typed, const std::vector<std::string>& names);

}  // namespace krein
