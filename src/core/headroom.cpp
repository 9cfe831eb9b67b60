#include "core/headroom.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <optional>

namespace krein {
namespace {

/// The number after the word `key` in a file, or at its start. There is none in a missing file, or for "max".
std::optional<double> number_in(const Path& path, std::string_view key = {}) {
  std::ifstream file(path);
  for (std::string word; word != key && file >> word;) {
  }
  double number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

/// Cached files count towards a cgroup's usage but give way, so only anonymous memory is subtracted.
double cgroup_headroom(const Path& mount, Path group, const char* limit, const char* used) {
  double least = INFINITY;
  for (;; group = group.parent_path()) {
    const Path folder = mount / group;
    least = std::min(
        least, number_in(folder / limit).value_or(INFINITY) - number_in(folder / "memory.stat", used).value_or(0));
    if (group.empty()) return least;
  }
}

}  // namespace

Headroom find_headroom(const Path& root) {
  Headroom room{1024 * number_in(root / "proc/meminfo", "MemAvailable:").value_or(INFINITY), INFINITY};
  std::ifstream cgroups(root / "proc/self/cgroup");
  for (std::string line; std::getline(cgroups, line);) {
    const Path group = line.substr(line.find('/') + 1);
    if (line.starts_with("0::")) {
      room.host = std::min(room.host, cgroup_headroom(root / "sys/fs/cgroup", group, "memory.max", "anon"));
    } else if (line.find(":memory:") != std::string::npos) {
      room.host = std::min(room.host,
                           cgroup_headroom(root / "sys/fs/cgroup/memory", group, "memory.limit_in_bytes", "total_rss"));
    }
  }
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    room.process =
        static_cast<double>(limit.rlim_cur) - (1024 * number_in(root / "proc/self/status", "VmSize:").value_or(0));
  }
  return room;
}

}  // namespace krein
