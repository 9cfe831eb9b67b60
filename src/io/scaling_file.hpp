#pragma once

#include "graph/scaling.hpp"
#include "io/hdf5.hpp"

namespace krein::io {

/// As the group /scaling. Collective.
void write_scaling(Hdf5Writer& file, const Scaling& scaling);

/// `none` where the file has no such group.
Scaling read_scaling(const Hdf5Reader& file);

}  // namespace krein::io
