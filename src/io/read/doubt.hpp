#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace krein::io {

/// One way to read a file.
struct Reading {
  std::string settings;  ///< each `key=value`, between blanks
  std::string meaning;
};

/// Stops where a file has several plausible readings. Shows the first lines of `rows`, and the settings for each.
[[noreturn]] void ask(std::string_view where, std::string_view doubt, std::string_view rows,
                      const std::vector<Reading>& readings);

/// The two readings of a first row, under the setting `key`.
std::vector<Reading> header_readings(std::string_view key);

}  // namespace krein::io
