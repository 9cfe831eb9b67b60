#include "run/manifest.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <xxhash.h>

#include <fstream>
#include <memory>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "io/file.hpp"

namespace krein {
namespace {

constexpr Index kBlockBytes = Index{1} << 18U;  // stays in the cache between the read and the hash
constexpr Index kMaxManifestBytes = Index{1} << 16U;

std::string line_for(const Path& path) {
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
  XXH3_128bits_reset(state.get());
  std::ifstream file(path, std::ios::binary);
  for (std::vector<char> block(kBlockBytes); file;) {
    file.read(block.data(), kBlockBytes);
    XXH3_128bits_update(state.get(), block.data(), file.gcount());
  }
  if (!file.eof()) io::fail_with_errno("read", path);
  const XXH128_hash_t hash = XXH3_128bits_digest(state.get());
  return fmt::format("{:016x}{:016x}  {}\n", hash.high64, hash.low64, path.filename().string());
}

std::vector<std::string> lines_for(const std::vector<Path>& files) {
  std::vector<std::string> lines(files.size());
  parallel_for(std::ssize(files), [&](Index i, int /*thread*/) { lines[i] = line_for(files[i]); });
  return lines;
}

}  // namespace

void write_manifest(const Path& manifest, const std::vector<Path>& files) {
  io::write_file(manifest, fmt::format("{}", fmt::join(lines_for(files), "")));
}

std::optional<std::string> find_damage(const Path& manifest, const std::vector<Path>& files) {
  if (file_size(manifest) > kMaxManifestBytes) return fmt::format("{} is damaged: it is too long", manifest.string());
  for (const Path& file : files) {
    if (!exists(file)) return fmt::format("{} is missing", file.string());
  }
  const std::string listed = io::read_file(manifest, kMaxManifestBytes);
  const std::vector<std::string> lines = lines_for(files);
  for (size_t i = 0; i < files.size(); ++i) {
    if (listed.find(lines[i]) != std::string::npos) continue;
    return fmt::format("{} is damaged: its checksum is not the one in {}", files[i].string(),
                       manifest.filename().string());
  }
  return std::nullopt;
}

}  // namespace krein
