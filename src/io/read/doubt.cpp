#include "io/read/doubt.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "io/read/fields.hpp"
#include "io/read/input.hpp"

namespace krein::io {

void ask(std::string_view where, std::string_view doubt, std::string_view rows, const std::vector<Reading>& readings) {
  std::string text = fmt::format("{}: {}", where, doubt);
  for (int shown = 0; shown < 4 && !rows.empty(); ++shown) {
    std::string line(trimmed(take_line(rows)));
    std::ranges::replace(line, '\t', ' ');
    line = quote(line);
    text += "\n    | " + line.substr(1, line.size() - 2);
  }
  text += "\n  Choose a reading:";
  Fields settings;
  for (const Reading& reading : readings) {
    settings.split(reading.settings, kBlanks);
    text += "\n   ";
    for (const std::string_view setting : settings) text += fmt::format(" --set {}", setting);
    text += fmt::format("    # {}", reading.meaning);
  }
  fail("{}", text);
}

std::vector<Reading> header_readings(std::string_view key) {
  return {{fmt::format("{}=true", key), "the first row names the columns"},
          {fmt::format("{}=false", key), "it is a row like the others"}};
}

}  // namespace krein::io
