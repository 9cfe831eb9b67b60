#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/settings.hpp"

// A manifest has the XXH3 checksums of some files in its own folder, in the form that `xxh128sum -c` reads. HDF5 is
// not safe on damaged files, so a file is checked before it is opened. Nothing here is collective.
namespace krein {

/// Written after the files are on disk, and atomically, so it also says that all of them are complete.
void write_manifest(const Path& manifest, const std::vector<Path>& files);

/// A sentence about the first of the files that the manifest does not vouch for, if there is one.
std::optional<std::string> find_damage(const Path& manifest, const std::vector<Path>& files);

}  // namespace krein
