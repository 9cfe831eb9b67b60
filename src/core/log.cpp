#include "core/log.hpp"

#include "core/surroundings.hpp"

namespace krein {

void log_line(std::string_view line) {
  if (surroundings().speaks) surroundings().observer->message(line);
}

void log_status(std::string_view line, Index done, Index total) {
  if (surroundings().speaks) surroundings().observer->progress(done, total, line);
}

std::string format_count(Index count) {
  std::string digits = std::to_string(count);
  for (Index at = std::ssize(digits) - 3; at > (count < 0 ? 1 : 0); at -= 3) digits.insert(digits.begin() + at, ',');
  return digits;
}

std::string format_bytes(double bytes) {
  if (bytes < 1000) return fmt::format("{:.0f} B", bytes);
  for (const char* unit : {"kB", "MB", "GB"}) {
    bytes /= 1000;
    if (bytes < 1000) return fmt::format("{:.1f} {}", bytes, unit);
  }
  return fmt::format("{:.1f} TB", bytes / 1000);
}

std::string format_seconds(double seconds) {
  const auto whole = static_cast<Index>(seconds);
  if (whole < 60) return fmt::format("{:.{}f} s", seconds, whole < 10 ? 2 : 1);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

}  // namespace krein
