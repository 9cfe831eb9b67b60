#pragma once

#include "io/arrays.hpp"
#include "io/read/edge_file.hpp"
#include "io/read/feature_file.hpp"

// Arrays, read as files are. Everything here is collective.
namespace krein::io {

Input open(const Comm& comm, const FileOrArrays& given);
void read_edges(const FileOrArrays& given, EdgeFile& file);
void read_features(const FileOrArrays& given, FeatureFile& file);
void add_types(const GraphArrays& arrays, EdgeFile& file);
Labels labels_of(const Comm& comm, const GraphArrays& arrays, const DataSettings& data, const Nodes& nodes);

/// What the arrays of any rank have beside edges.
struct ArrayParts {
  bool features;
  bool labels;
  bool types;
};

/// Fails if the settings name a file for the same part.
ArrayParts parts_in(const Comm& comm, const GraphArrays& arrays, const DataSettings& data);

}  // namespace krein::io
