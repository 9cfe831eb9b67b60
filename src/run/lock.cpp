#include "run/lock.hpp"

#include <fcntl.h>

#include <unistd.h>

#include <cerrno>

#include "core/error.hpp"
#include "io/file.hpp"

namespace krein {

RunLock::RunLock(const Path& file, bool creates)
    : descriptor_(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | (creates ? O_EXCL : 0), 0666)) {
  // Unlike `flock`, a record lock reaches other hosts on GPFS. This kind belongs to the open file and not to the
  // process, so it also keeps two threads of one program apart.
  const struct flock whole { .l_type = F_WRLCK, .l_whence = SEEK_SET };
  if (descriptor_ >= 0 && fcntl(descriptor_, F_OFD_SETLK, &whole) == 0) return;
  const int reason = errno;
  if (descriptor_ >= 0) close(descriptor_);
  if (reason == EEXIST || (descriptor_ >= 0 && (reason == EAGAIN || reason == EACCES))) {
    fail("{} is in use by another job; wait for it, or choose another --out", file.parent_path().string());
  }
  errno = reason;
  io::fail_with_errno(descriptor_ < 0 ? "write" : "lock", file);
}

RunLock::~RunLock() { close(descriptor_); }

}  // namespace krein
