#pragma once

#include <stdexcept>

namespace krein {

/// Thrown on all ranks once training has stopped on request, and saved if it has a folder. It is no `Error`, since
/// nothing has failed.
struct Stopped : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Asks training to stop after its next step. One rank is enough. Safe in a signal handler.
void request_stop();

/// Whether this process is asked to stop. The request is then spent.
bool take_stop_request();

/// Marks the time in which a process holds steps that are not yet on disk.
class UnsavedWork {
 public:
  UnsavedWork();
  UnsavedWork(const UnsavedWork&) = delete;
  UnsavedWork& operator=(const UnsavedWork&) = delete;
  ~UnsavedWork();

  /// Safe in a signal handler.
  static bool exists();
};

}  // namespace krein
