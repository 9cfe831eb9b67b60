#include "io/scaling_file.hpp"

namespace krein::io {

void write_scaling(Hdf5Writer& file, const Scaling& scaling) {
  file.write_text("scaling/kind", scaling.kind);
  file.write_root_list<float>("scaling/shift", scaling.shift);
  file.write_root_list<float>("scaling/factor", scaling.factor);
}

Scaling read_scaling(const Hdf5Reader& file) {
  if (!file.has("scaling")) return {};
  const Buffer<float> shift = file.read_list<float>("scaling/shift");
  const Buffer<float> factor = file.read_list<float>("scaling/factor");
  return {file.read_text("scaling/kind"), {shift.begin(), shift.end()}, {factor.begin(), factor.end()}};
}

}  // namespace krein::io
