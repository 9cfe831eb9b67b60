#pragma once

#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "comm/comm.hpp"
#include "core/settings.hpp"

namespace krein::test {

/// The ranks that this test was started on. A default `Comm` is one rank alone, to compare with.
const Comm& world();

/// The defaults with these `key=value`s.
Settings settings_with(const std::vector<std::string>& assignments = {});

/// Asks this rank's training to stop after its next step.
void request_stop();

/// A fresh folder, the same on all ranks, removed afterwards.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const Path& path() const { return path_; }
  Path operator/(const Path& name) const { return path_ / name; }

  /// The root writes the file; all get its path.
  Path write(const Path& name, std::string_view content) const;

 private:
  Path path_;
};

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// The message that `work` fails with, or an empty one.
std::string failure_of(const std::function<void()>& work);

}  // namespace krein::test
