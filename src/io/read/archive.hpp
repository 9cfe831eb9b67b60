#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/path.hpp"

struct archive;

namespace krein::io {

/// The members of a zip file, through libarchive. Any other input is one member, unpacked if it is bzip2, xz or zstd.
class Archive {
 public:
  explicit Archive(const Path& path);

  /// For a pipe. `next_piece` returns bytes that last until its next call, and none at the end.
  Archive(std::string name, std::function<std::string_view()> next_piece);

  Archive(const Archive&) = delete;
  Archive& operator=(const Archive&) = delete;
  ~Archive() = default;

  /// Goes to the next member and returns its name. Passes over folders, and the hidden files that macOS adds.
  std::optional<std::string> next();

  /// These two are known after `next`.
  bool is_zip() const;
  bool is_packed() const;

  /// Appends some of the member, and returns whether there was any.
  bool append_to(std::string& bytes);

 private:
  explicit Archive(std::string name, std::nullptr_t);
  void check(bool succeeded) const;

  std::string name_;
  std::function<std::string_view()> next_piece_;
  std::unique_ptr<archive, int (*)(archive*)> handle_;
};

}  // namespace krein::io
