#include "io/scaling_file.hpp"

namespace krein::io {

void write_scaling(Hdf5Writer& file, const Scaling& scaling) {
  file.write_text("scaling/kind", scaling.kind);
  if (!scaling.columns.empty()) file.write_root_list<Node>("scaling/columns", scaling.columns);
  file.write_root_list<float>("scaling/shift", scaling.shift);
  file.write_root_list<float>("scaling/factor", scaling.factor);
  if (!scaling.fill.empty()) file.write_root_list<float>("scaling/fill", scaling.fill);
  if (!scaling.names.empty()) file.write_names("scaling/names", scaling.names);
}

Scaling read_scaling(const Hdf5Reader& file) {
  if (!file.has("scaling")) return {};
  return {file.read_text("scaling/kind"),
          file.has("scaling/columns") ? file.read_list<Node>("scaling/columns") : Buffer<Node>(),
          file.read_list<float>("scaling/shift"),
          file.read_list<float>("scaling/factor"),
          file.has("scaling/fill") ? file.read_list<float>("scaling/fill") : Buffer<float>(),
          file.has("scaling/names") ? file.read_names("scaling/names") : std::vector<std::string>()};
}

}  // namespace krein::io
