#pragma once

#include "core/surroundings.hpp"

namespace krein {

/// Marks the time in which a call holds steps that are not yet on disk.
class UnsavedWork {
 public:
  UnsavedWork() { announce(true); }
  UnsavedWork(const UnsavedWork&) = delete;
  UnsavedWork& operator=(const UnsavedWork&) = delete;
  ~UnsavedWork() { announce(false); }

 private:
  static void announce(bool exists) {
    if (surroundings().observer != nullptr) surroundings().observer->unsaved(exists);
  }
};

}  // namespace krein
