#include "run/manifest.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <memory>

#include "io/file.hpp"

namespace krein {
namespace {

constexpr Index kMaxManifestBytes = Index{1} << 16U;

/// What the lines of format 2 start with.
constexpr std::string_view kByBlocks = "blocks:";

std::string line_for(std::string_view kind, const WrittenFile& written) {
  return fmt::format("{}{}  {}\n", kind, written.checksum.hex(), written.file.filename().string());
}

/// Format 1 has the XXH3 of the whole file, which only one reader can take.
io::Checksum whole_checksum_of(const Comm& comm, const Path& path) {
  XXH128_hash_t hash{};
  comm.on_root([&] {
    const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
    XXH3_128bits_reset(state.get());
    io::read_pieces(path, {0, static_cast<Index>(file_size(path))}, 4 * io::kFileBlock,
                    [&](Index /*offset*/, std::string_view bytes) {
                      XXH3_128bits_update(state.get(), bytes.data(), bytes.size());
                    });
    hash = XXH3_128bits_digest(state.get());
  });
  return io::Checksum{hash.high64, hash.low64}.over(comm);
}

}  // namespace

void write_manifest(const Path& manifest, const std::vector<WrittenFile>& files) {
  std::string lines;
  for (const WrittenFile& written : files) lines += line_for(kByBlocks, written);
  io::write_file(manifest, lines);
}

std::optional<std::string> find_damage(const Comm& comm, const Path& manifest, const std::vector<Path>& files) {
  std::string damage;
  std::string listed;
  comm.on_root([&] {
    if (const auto missing = std::ranges::find_if(files, [](const Path& file) { return !exists(file); });
        missing != files.end()) {
      damage = fmt::format("{} is missing", missing->string());
    } else if (file_size(manifest) > kMaxManifestBytes) {
      damage = fmt::format("{} is damaged: it is too long", manifest.string());
    } else {
      listed = io::read_file(manifest, kMaxManifestBytes);
    }
  });
  comm.broadcast(damage);
  if (!damage.empty()) return damage;
  comm.broadcast(listed);
  const bool is_by_blocks = listed.find(kByBlocks) != std::string::npos;
  for (const Path& file : files) {
    const std::string line = is_by_blocks ? line_for(kByBlocks, {file, io::checksum_of(comm, file)})
                                          : line_for("", {file, whole_checksum_of(comm, file)});
    if (listed.find(line) != std::string::npos) continue;
    return fmt::format("{} is damaged: its checksum is not the one in {}", file.string(), manifest.filename().string());
  }
  return std::nullopt;
}

}  // namespace krein
