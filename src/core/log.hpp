#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <utility>

#include "core/types.hpp"

namespace krein {

/// Messages go to standard error, from the one rank that turns them on.
void enable_log(bool enabled);
void log_line(std::string_view line);

/// Whether a person is watching, so that `log_status` has somewhere to draw.
bool log_is_terminal();

/// A line that the next one overwrites.
void log_status(std::string_view line);

template <class... Args>
void note(fmt::format_string<Args...> message, Args&&... args) {
  log_line(fmt::format(message, std::forward<Args>(args)...));
}

std::string format_count(Index count);       ///< 1,234,567
std::string format_bytes(double bytes);      ///< 1.2 GB
std::string format_seconds(double seconds);  ///< 3.4 s, 12 min 05 s, 3 h 20 min

}  // namespace krein
