#pragma once

#include <memory>

#include "graph/dataset.hpp"
#include "io/hdf5.hpp"
#include "io/typed_file.hpp"

// The HDF5 file of `krein convert`; docs/formats.md has its layout. Every call but the accessors is collective.
namespace krein::io {

inline constexpr std::string_view kGraphFormat = "krein graph";
inline constexpr Index kGraphVersion = 2;

/// All of the dataset but its roles.
void write_graph_file(const Comm& comm, const Path& path, const Dataset& dataset);

/// A run's graph: the same with the roles and the edges that were held out, and with features only if asked.
Checksum write_graph_file(const Comm& comm, const Path& path, const Dataset& dataset, const HeldOut& held,
                          bool with_features = false);

/// Each rank reads only its slices, and checks what `Dataset` promises, since other programs may write such files.
class GraphFile {
 public:
  GraphFile(const Comm& comm, const Path& path);

  /// As `data.directed`: triples have no need of it.
  bool is_directed() const { return directed_ || relations_.origin == Relations::kDirectedTypes; }
  bool is_bipartite() const { return types_.are_sides(); }
  bool has_relations() const { return relations_.any(); }
  bool has_observations() const { return observations_; }  ///< weights that are zero or negative
  /// As input. Those in a run's graph are scaled and renumbered, and only that run's model can use them.
  bool has_features() const {
    return !file_->has("roles") && (file_->has("features") || file_->has("sparse_features"));
  }
  bool has_times() const { return file_->has("edges/ages"); }
  bool has_labels() const { return file_->has("labels"); }
  Index nodes() const { return nodes_; }

  /// Nodes and edges, on a partition that balances both.
  Dataset read_graph() const;

  /// In a bipartite graph each id starts with `source:` or `target:`.
  Strings read_sided_ids(Range rows) const;
  Features read_features(Range rows) const;
  Labels read_labels(Range rows) const;

  /// From a run's graph: the edges, the roles and the held-out edges of these nodes, which are the run's.
  std::pair<Dataset, HeldOut> read_split(const Nodes& nodes) const;

 private:
  SparseRows read_sparse(const std::string& group, Range rows, Index columns, bool are_triples = false) const;
  Dataset read_edges(Nodes nodes) const;
  SparseRows read_links(const std::string& group, Range rows) const;
  void check_ids(const Nodes& nodes) const;
  SparseRows read_ages(const std::string& name, Range rows, const SparseRows& edges) const;
  Partition balanced() const;
  [[noreturn]] void refuse(std::string_view fault) const;

  Comm comm_;
  std::unique_ptr<Hdf5Reader> file_;
  Index nodes_ = 0;
  NodeTypes types_;
  Relations relations_;
  bool directed_ = false;
  bool observations_ = false;
};

}  // namespace krein::io
