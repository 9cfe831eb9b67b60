#include "io/read/copies.hpp"

#include <sys/stat.h>
#include <xxhash.h>

#include <fstream>
#include <optional>

#include "core/error.hpp"

namespace krein::io {
namespace {

/// Ranks with equal stamps see one file. A rank that sees no regular file has a size of -1, and fails if it must read.
struct Stamp {
  Index size = -1;
  Index inode = 0;
  Index seconds = 0;
  Index nanoseconds = 0;

  bool operator==(const Stamp&) const = default;
};

Stamp stamp_of(const Path& path) {
  struct stat status {};
  if (path == "-" || stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  return {status.st_size, static_cast<Index>(status.st_ino), status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

std::uint64_t hash_of(const Path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string piece(size_t{1} << 20U, '\0');
  std::uint64_t hash = 0;
  while (file.read(piece.data(), std::ssize(piece)).gcount() > 0)
    hash = XXH3_64bits_withSeed(piece.data(), file.gcount(), hash);
  return hash;
}

}  // namespace

void require_same_copies(const Comm& comm, const std::vector<Path>& paths) {
  if (comm.is_alone()) return;
  for (const Path& path : paths) {
    const std::vector<Stamp> stamps = comm.all_gather(stamp_of(path));
    const auto leads = [&](int rank) {
      return stamps[rank].size >= 0 && (rank == 0 || (stamps[rank] != stamps[0] && stamps[rank] != stamps[rank - 1]));
    };
    std::vector<int> others;  // the first rank of each other copy
    for (int rank = 1; rank < comm.size() && stamps[0].size >= 0; ++rank) {
      if (leads(rank)) others.push_back(rank);
    }
    if (others.empty()) continue;
    const std::vector<std::uint64_t> hashes = comm.all_gather(leads(comm.rank()) ? hash_of(path) : 0);
    for (const int rank : others) {
      if (hashes[rank] == hashes[0]) continue;
      fail(
          "the ranks see different files at {}: rank 0 has {} bytes, and rank {} has {} that differ from them; copy it "
          "to every host again",
          path.string(), stamps[0].size, rank, stamps[rank].size);
    }
  }
}

}  // namespace krein::io
