#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/checksum.hpp"

// A manifest has the checksums of some files in its own folder. HDF5 is not safe on damaged files, so a file is checked
// before it is opened.
namespace krein {

/// A file, as its writer summed it.
struct WrittenFile {
  Path file;
  io::Checksum checksum;
};

/// Written after the files are on disk, and atomically, so it also says that all of them are complete. Not collective.
void write_manifest(const Path& manifest, const std::vector<WrittenFile>& files);

/// A sentence about the first of the files that the manifest does not vouch for, if there is one. Collective.
std::optional<std::string> find_damage(const Comm& comm, const Path& manifest, const std::vector<Path>& files);

}  // namespace krein
