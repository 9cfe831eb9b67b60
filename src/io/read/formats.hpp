#pragma once

#include <array>

#include "io/read/edge_file.hpp"
#include "io/read/feature_file.hpp"

// A reader defines its `Format`, and formats.cpp lists it. All reading is collective.
namespace krein::io {

template <class File>
struct Format {
  std::string_view name;  ///< as `data.format` or `data.feature_format` has it
  void (*read)(File&);
  bool (*knows)(const Input&);  ///< by its first bytes; may be null
  std::array<std::string_view, 2> extensions;
  std::string_view obeys;  ///< of the settings that only some formats can honour, each with a blank after it
};
using EdgeFormat = Format<EdgeFile>;
using FeatureFormat = Format<FeatureFile>;

inline constexpr std::string_view kRowSettings = "data.header data.delimiter ";
inline constexpr std::string_view kAttributeSettings = "data.weight data.time data.id_attribute ";

/// By the format that the settings name, or else the first that knows the file's first bytes or its extension.
void read_edges(EdgeFile& file);
void read_features(FeatureFile& file);

// A table of edges may turn out to be a matrix.
bool is_matrix(const Input& input, const TextTable& table);
void read_matrix(EdgeFile& file);

// A converted graph brings its features and labels.
bool is_hdf5(const Input& input);
void read_hdf5_features(FeatureFile& file);
Labels read_hdf5_labels(const Input& input, const Nodes& nodes);

}  // namespace krein::io
