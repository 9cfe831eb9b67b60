#include "io/shared_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <numeric>
#include <utility>

#include "comm/route.hpp"
#include "core/error.hpp"

namespace krein::io {
namespace {

constexpr Index kPieceBytes = 16 * kFileBlock;  ///< stays in the cache between the hash and the write
constexpr Index kBytesToSync = 16 * kPieceBytes;

}  // namespace

SharedFile::SharedFile(const Comm& comm, Path path) : comm_(comm), path_(std::move(path)) {
  std::string draft;
  comm.on_root([&] { draft = absolute(target_.emplace(path_).draft()); });
  comm.broadcast(draft);
  draft_ = draft;
  try {
    comm.agree([&] {
      descriptor_ = open(draft.c_str(), O_WRONLY | O_CLOEXEC | O_NOFOLLOW);
      if (descriptor_ >= 0) return;
      if (errno != ENOENT) fail_with_errno("write", path_);
      fail(
          "rank {} does not see {} as rank 0 does; every rank writes a part, so it must be on a file system that all "
          "hosts share",
          comm.rank(), path_.string());
    });
  } catch (...) {
    close(descriptor_);
    throw;
  }
}

SharedFile::~SharedFile() { close(descriptor_); }

void SharedFile::write(Index offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const Index size = std::ssize(bytes);
    const bool is_whole = offset % kFileBlock == 0 && size >= kFileBlock;
    const Index count = is_whole ? std::min(size - (size % kFileBlock), kPieceBytes)
                                 : std::min(size, kFileBlock - (offset % kFileBlock));
    is_whole ? write_blocks(offset, bytes.substr(0, count)) : keep(offset, bytes.substr(0, count));
    offset += count;
    bytes.remove_prefix(count);
  }
}

void SharedFile::copy(const Path& from, Range bytes) {
  read_pieces(from, bytes, kPieceBytes, [&](Index offset, std::string_view piece) { write(offset, piece); });
}

void SharedFile::keep(Index offset, std::string_view bytes) {
  const bool continues = offset % kFileBlock != 0 && !fragments_.empty() &&
                         fragments_.back().offset + std::ssize(fragments_.back().bytes) == offset;
  Fragment& part = continues ? fragments_.back() : fragments_.emplace_back(Fragment{offset, {}});
  if (std::ssize(part.bytes.append(bytes)) < kFileBlock) return;
  write_blocks(part.offset, part.bytes);
  fragments_.pop_back();
}

void SharedFile::write_blocks(Index offset, std::string_view bytes) {
  checksum_.add(offset, bytes);
  written_ += std::ssize(bytes);
  unsynced_ += std::ssize(bytes);
  while (!bytes.empty() && error_ == 0) {
    const ssize_t count = pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    if (count < 0) {
      error_ = errno;
    } else {
      offset += count;
      bytes.remove_prefix(count);
    }
  }
  if (unsynced_ < kBytesToSync) return;
  // The disk starts on what there is, so that `commit` has little left to wait for.
  sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE);
  unsynced_ = 0;
}

void SharedFile::join_fragments() {
  const std::vector<Fragment> parts = std::exchange(fragments_, {});
  Route route(comm_);
  route.plan(std::ssize(parts), [&](Index i) { return parts[i].offset / kFileBlock % comm_.size(); });
  Buffer<Index> offsets;
  route.send([&](Index i) { return parts[i].offset; }, offsets);
  const Strings arrivals = route.send_strings([&](Index i) { return std::string_view(parts[i].bytes); });
  std::vector<Index> order(offsets.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Index i) { return offsets[i]; });
  for (const Index i : order) keep(offsets[i], arrivals[i]);
  // Only the file's last block is short.
  for (const Fragment& part : fragments_) write_blocks(part.offset, part.bytes);
}

Checksum SharedFile::commit() {
  join_fragments();
  comm_.agree([&] {
    // The root syncs when it renames.
    if (error_ == 0 && written_ > 0 && !comm_.is_root() && fsync(descriptor_) != 0) error_ = errno;
    if (close(std::exchange(descriptor_, -1)) != 0 && error_ == 0) error_ = errno;
    if (error_ != 0) fail("cannot write {}: {}", path_.string(), std::strerror(error_));
  });
  comm_.on_root([&] { target_->commit(); });
  return checksum_.over(comm_);
}

Checksum copy_in_shares(const Comm& comm, const Path& from, const Path& to) {
  const Range mine = own_blocks(comm, from);
  SharedFile file(comm, to);
  comm.agree([&] { file.copy(from, mine); });
  return file.commit();
}

}  // namespace krein::io
