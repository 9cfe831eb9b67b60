#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/settings.hpp"

namespace krein::io {

/// The bytes of a file, a pipe or standard input (`-`), unpacked, and with UTF-16 and CR line ends made UTF-8 and LF.
/// One rank's own.
class Stream {
 public:
  explicit Stream(const Path& path);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  /// Whether this is a regular file that needs none of that, of which any rank can read any range.
  bool is_plain_file() const;

  /// Of the file in a zip archive; otherwise empty.
  const std::string& member_name() const;

  /// The next `bytes` bytes, or fewer at the end. The view lasts until the next call.
  std::string_view peek(Index bytes);
  std::string_view take(Index bytes);

  /// About `bytes` bytes, up to the end of a line. A line past `kMaxLineBytes` is cut, but left past the limit.
  std::string_view take_lines(Index bytes, bool quotes_span_lines = false);

  /// For a plain file only.
  void seek(Index offset);

 private:
  class Source;

  class Decoder;

  std::unique_ptr<Source> source_;
  std::unique_ptr<Decoder> decoder_;
  bool has_cr_lines_ = false;
  std::string buffer_;
  size_t taken_ = 0;
};

inline constexpr Index kMaxLineBytes = Index{16} << 20U;

/// The first line break from `from` on, which is outside quotes if these may span lines; or `npos`.
size_t end_of_line(std::string_view text, size_t from, bool quotes_span_lines);

/// Takes the first line off the text, and returns it without its line break.
std::string_view take_line(std::string_view& text, bool quotes_span_lines = false);

/// The path as messages give it.
std::string display_name(const Path& path);

}  // namespace krein::io
