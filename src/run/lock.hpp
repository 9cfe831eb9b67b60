#pragma once

#include "core/settings.hpp"

namespace krein {

/// One process's hold on a run folder. The kernel lets go of it when the process ends, however that happens, so a
/// dead job's lock blocks nothing.
class RunLock {
 public:
  /// Fails if another job holds it, or, with `creates`, has made the file first.
  RunLock(const Path& file, bool creates);
  RunLock(const RunLock&) = delete;
  RunLock& operator=(const RunLock&) = delete;
  ~RunLock();

 private:
  int descriptor_;
};

}  // namespace krein
