#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/matrix.hpp"
#include "core/sparse.hpp"
#include "graph/node_types.hpp"
#include "graph/partition.hpp"
#include "graph/triples.hpp"

// Everything here holds the rows of the nodes that this rank owns: row i is node `partition.owned().begin + i`.
namespace krein {

/// The order of node numbers: shorter ids first, then by bytes, which is numeric order for plain integers.
constexpr bool id_before(std::string_view a, std::string_view b) {
  return a.size() != b.size() ? a.size() < b.size() : a < b;
}

/// The nodes of a graph: type by type, and within a type in the order of their ids.
struct Nodes {
  Partition partition;
  Strings ids;
  NodeTypes types;

  Index total() const { return partition.total(); }
  Range owned() const { return partition.owned(); }
  Range of_type(int type) const {
    return {types.first(type), type + 1 < types.count() ? types.first(type + 1) : total()};
  }
  /// The nodes that this one may link to.
  Range opposite(Index node) const { return sources().contains(node) ? targets() : sources(); }

  bool bipartite() const { return types.are_sides(); }
  /// The nodes that an edge, as it is listed, starts from and leads to: all nodes, unless the graph is bipartite.
  Range sources() const { return bipartite() ? of_type(0) : Range{0, total()}; }
  Range targets() const { return bipartite() ? of_type(1) : Range{0, total()}; }
};

/// The columns that hold the features of one type of node, and how its file had them.
struct TypeBlock {
  std::string type;
  Range columns;
  bool is_sparse = false;
  Index first_index = -1;          ///< `data.first_index`, if the file had indices
  std::vector<std::string> names;  ///< of its columns, or none
};

/// Dense or sparse, never both. Sparse rows have ascending columns and explicit values.
/// Until the features are scaled, a cell that is missing is NaN.
struct Features {
  Index dim = 0;  ///< 0 when there are none
  bool is_sparse = false;
  Matrix<float> dense;
  SparseRows sparse;
  Buffer<std::uint8_t> is_missing;  ///< for each row; empty on all ranks if no row is. Such a row is zeros until scaled
  std::vector<std::string> names;   ///< of the columns as they were read, on every rank; empty if they have none

  /// Until they are scaled, where each type has features of its own: the blocks, which lie side by side, on every rank.
  /// A row is zeros outside its type's block.
  std::vector<TypeBlock> blocks;
  Buffer<std::int16_t> block_of_row;  ///< -1 for a type without features

  bool lacks(Index row) const { return !is_missing.empty() && is_missing[row] != 0; }

  Index rows() const { return is_sparse ? sparse.rows() : dense.rows; }

  /// Calls `visit(column, value)` in the order of the columns.
  template <class Visit>
  void for_each_nonzero(Index row, const Visit& visit) const {
    const Range range = is_sparse ? sparse.range(row) : Range{0, dense.cols};
    for (Index i = range.begin; i < range.end; ++i) {
      const float value = is_sparse ? sparse.values[i] : dense(row, i);
      if (value != 0) visit(is_sparse ? Index{sparse.columns[i]} : i, value);
    }
  }
};

struct Labels {
  std::vector<std::string> classes;  ///< all of them, on every rank, in the order of ids; empty without labels
  SparseRows of_node;                ///< each node's classes, ascending; no rows without labels
};

enum class Role : std::uint8_t { kTrain, kValid, kTest };
inline constexpr std::array kRoles{Role::kTrain, Role::kValid, Role::kTest};
constexpr const char* name_of(Role role) { return std::array{"train", "valid", "test"}[static_cast<size_t>(role)]; }

/// Edges held out of training, in the form of `Dataset::edges`, or of `Dataset::triples` where there are relations.
/// Each edge is in the dataset or in one of these.
struct HeldOut {
  SparseRows valid;
  SparseRows test;
  SparseRows rejoined_ages;       ///< what `Dataset::ages` becomes once the valid edges have rejoined
  TailTypes rejoined_tail_types;  ///< likewise, from `split_dataset`
};

struct Dataset {
  Nodes nodes;

  /// Each node's neighbours, ascending, distinct and without itself; with values if the graph is weighted. An
  /// undirected edge is in both its rows, and a directed one in its source's. A bipartite graph is undirected.
  SparseRows edges;
  bool directed = false;
  bool weighted = false;
  /// Where there are relations, `edges` has the pairs of nodes that any of them joins, undirected.
  Relations relations;
  SparseRows triples;  ///< no rows without relations

  Features features;
  Labels labels;
  Buffer<Role> roles;  ///< for each node; all train unless nodes are held out

  /// With the pattern of `edges`: the latest time of the input, less the latest time of the edge. No rows without
  /// times.
  SparseRows ages;
  SparseRows first_ages;  ///< the same for each edge's first time; the split uses them up
  bool timed = false;     ///< whether there are ages: a rank that owns no node cannot tell by their rows

  /// The edges of `split.valid_edges` and `split.test_edges`, which the split uses up. No rows without such a file.
  HeldOut listed;

  /// What is trained on and split: the triples, or else the edges.
  const SparseRows& links() const { return relations.any() ? triples : edges; }
  SparseRows& links() { return relations.any() ? triples : edges; }

  /// Of an entry of rows in that form, if they are triples.
  std::optional<Relation> relation_at(const SparseRows& rows, Index entry) const {
    return relations.any() ? std::optional(relation_of(rows, entry)) : std::nullopt;
  }
};

}  // namespace krein
