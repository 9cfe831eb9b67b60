#pragma once

#include <list>

#include "io/read/edge_file.hpp"
#include "io/read/feature_file.hpp"

namespace krein::io {

/// The features of one type of node.
struct FeaturesOfType {
  std::string type;
  FileOrArrays given;
};

/// Empty if the features are not given by type. Not collective.
std::vector<FeaturesOfType> by_type(const FileOrArrays& given);

/// A file or arrays of features for each of some types of nodes, or for each side. All calls are collective.
class TypedFeatures {
 public:
  /// Opens them. With `blocks` they are those of new nodes, and take the form that a model was trained on.
  TypedFeatures(const Comm& comm, std::vector<FeaturesOfType> sources, const DataSettings& data,
                std::vector<TypeBlock> blocks = {});

  /// Reads them, and makes their ids nodes.
  void read(Dictionary& dictionary, bool bipartite, bool has_types_in_ids);

  /// Says that each id has the type of its file.
  void state_types(EdgeFile& edges) const;

  /// Side by side, in the order of the types' names. A node that has no row is missing.
  Features place(const Nodes& nodes);

 private:
  struct TypeFile {
    TypeFile(const Comm& comm, FeaturesOfType its_source, DataSettings settings);

    FeaturesOfType source;
    Input input;
    DataSettings data;
    FeatureFile file{input, data};
  };

  Comm comm_;
  std::list<TypeFile> files_;
  std::vector<TypeBlock> blocks_;
};

}  // namespace krein::io
