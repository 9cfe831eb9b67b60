#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/checksum.hpp"
#include "io/file.hpp"

namespace krein::io {

/// An `AtomicFile` whose bytes the ranks write side by side, each its own, and hash as they go.
///
/// Only one rank ever writes to a block, and writes all of it: an NFS client sends back whole pages, so two hosts that
/// shared one could undo each other's bytes. What a rank has of a block that it does not fill waits for `commit`, where
/// the parts of each such block meet at one rank.
class SharedFile {
 public:
  /// Fails unless all ranks can write to the file. Collective.
  SharedFile(const Comm& comm, Path path);
  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;
  ~SharedFile();

  const Path& draft() const { return draft_; }

  /// Every byte of the file must be given once, on some rank. Not collective: an error surfaces in `commit`.
  void write(Index offset, std::string_view bytes);

  /// Writes what another file has in the same place.
  void copy(const Path& from, Range bytes);

  /// Collective.
  Checksum commit();

 private:
  /// Less than a block, and within one.
  struct Fragment {
    Index offset;
    std::string bytes;
  };

  void keep(Index offset, std::string_view bytes);
  void write_blocks(Index offset, std::string_view bytes);
  void join_fragments();

  Comm comm_;
  Path path_;
  Path draft_;
  std::optional<AtomicFile> target_;  ///< on the root
  int descriptor_ = -1;
  int error_ = 0;  ///< the first `errno`
  std::vector<Fragment> fragments_;
  Checksum checksum_;
  Index written_ = 0;
  Index unsynced_ = 0;
};

/// Each rank copies a share. Collective.
Checksum copy_in_shares(const Comm& comm, const Path& from, const Path& to);

}  // namespace krein::io
