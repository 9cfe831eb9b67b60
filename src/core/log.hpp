#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <utility>

#include "core/types.hpp"

namespace krein {

/// Messages go to the observer of the calling thread's `Surroundings`, from the one rank that speaks.
void log_line(std::string_view line);

/// A line that the next one overwrites, with how much of the work is done if that is known.
void log_status(std::string_view line, Index done = 0, Index total = 0);

template <class... Args>
void note(fmt::format_string<Args...> message, Args&&... args) {
  log_line(fmt::format(message, std::forward<Args>(args)...));
}

std::string format_count(Index count);       ///< 1,234,567
std::string format_bytes(double bytes);      ///< 1.2 GB
std::string format_seconds(double seconds);  ///< 3.4 s, 12 min 05 s, 3 h 20 min

}  // namespace krein
