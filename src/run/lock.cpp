#include "run/lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

#include "core/error.hpp"
#include "io/file.hpp"

namespace krein {

RunLock::RunLock(const Path& file, bool creates)
    : descriptor_(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | (creates ? O_EXCL : 0), 0666)) {
  if (descriptor_ >= 0 && flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return;
  const int reason = errno;
  if (descriptor_ >= 0) close(descriptor_);
  if (reason == EWOULDBLOCK || reason == EEXIST) {
    fail("{} is in use by another job; wait for it, or choose another --out", file.parent_path().string());
  }
  errno = reason;
  io::fail_with_errno(descriptor_ < 0 ? "write" : "lock", file);
}

RunLock::~RunLock() { close(descriptor_); }

}  // namespace krein
