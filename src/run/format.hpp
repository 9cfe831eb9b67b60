#pragma once

#include "core/settings.hpp"
#include "io/hdf5.hpp"

namespace krein {

// The number of the layout of checkpoints and models, which docs/storage.md describes, and the way from each older one.

void write_format(io::Hdf5Writer& file);

/// The settings under `name`, as this version would have recorded them. Fails for a later format.
Settings read_settings(const io::Hdf5Reader& file, const std::string& name);

}  // namespace krein
