#include "core/error.hpp"
#include "io/hdf5.hpp"
#include "io/hdf5_handle.hpp"

namespace krein::io {
namespace {

using hdf5::checked;
using hdf5::Handle;

/// Calls `use(dataset)`, and names the file and the dataset in any error.
template <class Use>
auto with_dataset(const Path& path, hid_t file, const std::string& name, const Use& use) {
  try {
    return use(Handle(H5Dopen2(file, name.c_str(), H5P_DEFAULT)));
  } catch (const Error& failure) {
    fail("cannot read /{} of {}: {}", name, path.string(), failure.what());
  }
}

}  // namespace

Hdf5Reader::Hdf5Reader(Path path) : path_(std::move(path)) {
  try {
    file_ = checked(H5Fopen(path_.c_str(), H5F_ACC_RDONLY, hdf5::file_access()));
  } catch (const Error& failure) {
    fail("cannot read {}: {}", path_.string(), failure.what());
  }
}

Hdf5Reader::~Hdf5Reader() { H5Fclose(file_); }

bool Hdf5Reader::has(const std::string& name) const { return H5Lexists(file_, name.c_str(), H5P_DEFAULT) > 0; }

bool Hdf5Reader::holds_text(const std::string& name) const {
  return with_dataset(path_, file_, name,
                      [](hid_t dataset) { return H5Tget_class(Handle(H5Dget_type(dataset))) == H5T_STRING; });
}

bool Hdf5Reader::holds_unsigned(const std::string& name) const {
  return with_dataset(path_, file_, name, [](hid_t dataset) {
    const Handle type(H5Dget_type(dataset));
    return H5Tget_class(type) == H5T_INTEGER && H5Tget_sign(type) == H5T_SGN_NONE;
  });
}

std::pair<Index, Index> Hdf5Reader::shape(const std::string& name) const {
  return with_dataset(path_, file_, name, [](hid_t dataset) {
    const Handle space(H5Dget_space(dataset));
    if (H5Sget_simple_extent_ndims(space) > 2) fail("it has more than two dimensions");
    std::array<hsize_t, 2> extent{1, 1};
    checked(H5Sget_simple_extent_dims(space, extent.data(), nullptr));
    return std::pair{static_cast<Index>(extent[0]), static_cast<Index>(extent[1])};
  });
}

template <class T>
void Hdf5Reader::read_rows(const std::string& name, Index first, View<T> out) const {
  const std::pair<Index, Index> stored = shape(name);
  with_dataset(path_, file_, name, [&](hid_t dataset) {
    if (out.cols != stored.second || first + out.rows > stored.first) {
      fail("it is {} by {}, expected at least {} by {}", stored.first, stored.second, first + out.rows, out.cols);
    }
    if (out.flat().empty()) return;
    checked(H5Dread(dataset, hdf5::number_type<T>(), hdf5::dataspace(out.rows, out.cols, out.cols == 1 ? 1 : 2),
                    hdf5::selected_rows(dataset, {first, first + out.rows}, out.cols), H5P_DEFAULT, out.data));
  });
}

template void Hdf5Reader::read_rows(const std::string&, Index, View<float>) const;
template void Hdf5Reader::read_rows(const std::string&, Index, View<double>) const;
template void Hdf5Reader::read_rows(const std::string&, Index, View<Index>) const;
template void Hdf5Reader::read_rows(const std::string&, Index, View<std::uint64_t>) const;
template void Hdf5Reader::read_rows(const std::string&, Index, View<Node>) const;
template void Hdf5Reader::read_rows(const std::string&, Index, View<std::uint8_t>) const;

Strings Hdf5Reader::read_strings(const std::string& name, Range range) const {
  constexpr Index kPiece = Index{1} << 16U;
  return with_dataset(path_, file_, name, [&](hid_t dataset) {
    const Handle type(H5Dget_type(dataset));
    if (H5Tget_class(type) != H5T_STRING) fail("it does not hold strings");
    const bool variable = H5Tis_variable_str(type) > 0;
    const size_t width = H5Tget_size(type);
    Strings strings;
    for (Index at = range.begin; at < range.end; at += kPiece) {
      const Range piece = range & Range{at, at + kPiece};
      std::vector<char*> cells(divide_up(piece.size() * static_cast<Index>(width), sizeof(char*)));
      checked(H5Dread(dataset, type, hdf5::dataspace(piece.size(), 1, 1), hdf5::selected_rows(dataset, piece, 1),
                      H5P_DEFAULT, static_cast<void*>(cells.data())));
      for (Index i = 0; i < piece.size(); ++i) {
        if (variable) {
          strings.push_back(cells[i] == nullptr ? "" : cells[i]);
          H5free_memory(cells[i]);
        } else {
          const std::string_view padded(reinterpret_cast<const char*>(cells.data()) + (i * width), width);
          strings.push_back(padded.substr(0, padded.find('\0')));
        }
      }
    }
    return strings;
  });
}

std::string Hdf5Reader::read_text(const std::string& name) const { return std::string(read_strings(name, {0, 1})[0]); }

std::vector<std::string> Hdf5Reader::read_names(const std::string& name) const {
  const Strings strings = read_strings(name, {0, rows(name)});
  std::vector<std::string> names(strings.size());
  for (Index i = 0; i < strings.size(); ++i) names[i] = strings[i];
  return names;
}

void require_format(const Hdf5Reader& file, Index newest) {
  const Index format = file.read_list<Index>("format").at(0);
  if (format <= newest) return;
  fail("{} has format {}, from a later version of Krein; this one reads up to {}", file.path().string(), format,
       newest);
}

}  // namespace krein::io
