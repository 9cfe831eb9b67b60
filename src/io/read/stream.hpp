#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/settings.hpp"

namespace krein::io {

/// The bytes of a file, a pipe or standard input (`-`), unpacked if they are gzip. One rank's own.
class Stream {
 public:
  explicit Stream(const Path& path);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  /// Whether this is a regular file that is not packed, of which any rank can read any range.
  bool is_plain_file() const;

  /// The next `bytes` bytes, or fewer at the end. The view lasts until the next call.
  std::string_view peek(Index bytes);
  std::string_view take(Index bytes);

  /// About `bytes` bytes, up to the end of a line. A line past `kMaxLineBytes` is cut, but left past the limit.
  std::string_view take_lines(Index bytes);

  /// For a plain file only.
  void seek(Index offset);

 private:
  class Source;

  std::unique_ptr<Source> source_;
  std::string buffer_;
  size_t taken_ = 0;
};

inline constexpr Index kMaxLineBytes = Index{16} << 20U;

/// The path as messages give it.
std::string display_name(const Path& path);

}  // namespace krein::io
