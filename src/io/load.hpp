#pragma once

#include "core/settings.hpp"
#include "graph/dataset.hpp"

// Everything here is collective, reads each rank's own part of a file, and logs how it read it.
namespace krein::io {

struct GraphArrays;

/// A file, or in its place this rank's arrays, whose features are then used up.
struct FileOrArrays {
  FileOrArrays(Path file = {}) : path(std::move(file)) {}
  explicit FileOrArrays(GraphArrays& in_memory, Path name = "the arrays") : path(std::move(name)), arrays(&in_memory) {}

  bool empty() const { return path.empty(); }
  std::string string() const { return path.string(); }

  Path path;
  GraphArrays* arrays = nullptr;
};

/// What became of the rows of an edge file, over all ranks. An undirected edge counts once.
struct EdgeCounts {
  Index listed = 0;
  Index kept = 0;
  Index repeats = 0;
  Index both_directions = 0;
  Index self_loops = 0;  ///< distinct; triples keep them
  Index zeros = 0;
  Index triples = 0;  ///< without their inverses; `kept` then counts the pairs of nodes that they join
};

/// Reads the files of `data.*` and `split.*`. Sets `data.directed`, `data.bipartite` and `data.first_index` from the
/// files where the user did not. Weights may have either sign under the Gaussian loss. Where there are relations,
/// the files of held-out triples add their nodes and relations to the graph's.
Dataset load_dataset(const Comm& comm, Settings& settings, EdgeCounts* counts = nullptr);

/// The nodes of a feature file, in the order of their ids, and their features.
struct FeaturedNodes {
  Nodes nodes;
  Features features;
};

/// In the form that a model was trained on: `dim` wide, and sparse or dense. Indices that a sparse file has beyond
/// `dim` are dropped and counted. If the model's features have `names` and the file has a header, columns are matched
/// by name.
FeaturedNodes load_features(const Comm& comm, const FileOrArrays& given, const DataSettings& data, Index dim,
                            bool sparse, const std::vector<std::string>& names = {});

/// For a model whose types have features of their own, in these `blocks`. It takes a list such as
/// `author=a.csv,paper=p.svm`, and `Features::block_of_row` then says which type each node has.
FeaturedNodes load_typed_features(const Comm& comm, const FileOrArrays& given, const DataSettings& data,
                                  const std::vector<TypeBlock>& blocks, const NodeTypes& types);

/// The nodes of both, in the order of their ids. Neither may be bipartite.
Nodes unite_nodes(const Comm& comm, const Nodes& first, const Nodes& second);

enum class UnknownIds : std::uint8_t { kRefuse, kDropEdge };

/// The edges of another file among these nodes, in the form of `Dataset::edges` and on the nodes' partition. The file
/// is read as `data.*` says, and is directed only if `data.directed` is. `dropped_count` gets the number of rows with
/// an unknown id. Relations are passed over: io/triples.hpp reads them.
SparseRows load_edges(const Comm& comm, const FileOrArrays& given, const Settings& settings, const Nodes& nodes,
                      UnknownIds unknown = UnknownIds::kRefuse, Index* dropped_count = nullptr);

/// Rows of `id label` for these nodes. Rows of other ids are dropped and counted.
Labels load_labels(const Comm& comm, const Path& path, const DataSettings& data, const Nodes& nodes);

}  // namespace krein::io
