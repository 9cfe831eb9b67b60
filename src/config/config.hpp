#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/settings.hpp"

namespace krein::config {

/// One `key: value` of a file or `key=value` of the command line.
struct Assignment {
  std::string key;
  std::vector<std::string> items;  ///< one for a plain value; a list within the list is joined by commas
  std::string origin;              ///< for messages: a file and line, or an option
  Path folder;                     ///< what a relative path starts from
};

/// Keys under this section list the values that `krein tune` tries. Other commands pass over them.
inline constexpr std::string_view kTuneSection = "tune.";

/// Sections and dotted keys mean the same. `source` is the file that the text came from.
std::vector<Assignment> parse_yaml(const std::string& text, const Path& source);
std::vector<Assignment> read_yaml(const Path& path);
Assignment parse_option(std::string_view key_and_value);

/// The defaults, and then each assignment in turn.
Settings make_settings(const std::vector<Assignment>& assignments = {});

/// Every setting, with absolute paths, in a form that `parse_yaml` reads back.
std::string to_yaml(Settings settings);

/// The reference page, in Markdown.
std::string reference();

}  // namespace krein::config
