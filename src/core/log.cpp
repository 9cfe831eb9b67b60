#include "core/log.hpp"

#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>

namespace krein {
namespace {

bool log_enabled = false;
bool status_drawn = false;

void write(std::string_view line, bool is_status) {
  if (!log_enabled) return;
  const std::string text = fmt::format("{}{}{}", status_drawn ? "\r\033[K" : "", line, is_status ? "" : "\n");
  std::fwrite(text.data(), 1, text.size(), stderr);
  status_drawn = is_status;
}

}  // namespace

void enable_log(bool enabled) { log_enabled = enabled; }
void log_line(std::string_view line) { write(line, false); }

void log_status(std::string_view line) {
  static const bool watched = log_is_terminal();
  if (watched) write(line, true);
}

bool log_is_terminal() {
  if (isatty(STDERR_FILENO) != 0) return true;
  // mpirun gives a rank a pipe for standard error and forwards it to its own, which is the one that counts.
  if (std::getenv("OMPI_COMM_WORLD_SIZE") == nullptr) return false;
  std::array<char, 64> target{};
  const ssize_t length = readlink(fmt::format("/proc/{}/fd/2", getppid()).c_str(), target.data(), target.size());
  const std::string_view device(target.data(), length < 0 ? 0 : length);
  return device.starts_with("/dev/pts/") || device.starts_with("/dev/tty");
}

std::string format_count(Index count) {
  std::string digits = std::to_string(count);
  for (Index at = std::ssize(digits) - 3; at > (count < 0 ? 1 : 0); at -= 3) digits.insert(at, ",");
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
