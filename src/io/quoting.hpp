#pragma once

#include <string>
#include <string_view>

// How the text of users is written so that it stays text.
namespace krein::io {

/// A user's text for a message: in quotes, shortened, and with control characters spelled out.
std::string quote(std::string_view text);

/// The text as a cell of a tab-separated row, quoted as in CSV where a reader could take it for anything else. A
/// formula gets an apostrophe before it, which keeps it text in a spreadsheet, and which Krein's readers take off.
std::string as_cell(std::string_view text);

/// With control characters spelled out as `\x1b`, but for those to `keep`, so that it stays text on a terminal.
std::string printable(std::string_view text, std::string_view keep = "\t\n");

}  // namespace krein::io
