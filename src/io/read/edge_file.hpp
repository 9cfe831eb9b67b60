#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/read/assembly.hpp"
#include "io/read/dictionary.hpp"
#include "io/read/table.hpp"

namespace krein::io {

/// The edges that one thread has read in one round.
struct alignas(128) EdgeBatch {
  IdBatch ends;           ///< source, target, source, target, ...
  Buffer<float> weights;  ///< of the first edges, and the others weigh 1
  Buffer<double> times;   ///< one for each edge, or none
  IdBatch relations;      ///< likewise
  IdBatch nodes;          ///< that may have no edge
  Index incomplete = 0;   ///< rows that lack an end

  static constexpr unsigned kDirected = 1;
  static constexpr unsigned kUndirected = 2;
  unsigned directions = 0;  ///< that edges have stated

  void state_direction(bool directed) { directions |= directed ? kDirected : kUndirected; }
};

/// What an edge format reads from and writes to.
struct EdgeFile {
  Input& input;
  const DataSettings& data;
  Dictionary& dictionary;
  bool signed_weights;
  bool is_secondary = false;  ///< whether it adds to a graph, whose own file the settings describe
  /// Null if relations are to be passed over. Otherwise a secondary file must have them.
  Dictionary* relation_names = nullptr;

  std::vector<CooBlock> blocks;  ///< of tickets
  bool bipartite = data.bipartite.is(true);
  bool says_directed = false;
  bool timed = false;
  bool has_relations = false;
  bool has_types_in_ids = false;  ///< whether ids are `type:id`
  Strings typed_ids;              ///< or else, from any rank, nodes and their types
  Strings types;
  unsigned directions = 0;  ///< of this rank's batches
  Index incomplete = 0;
  std::string description;  ///< the format and columns, for the log

  GraphSide target_side() const { return bipartite ? GraphSide::kTarget : GraphSide::kSource; }
  bool wants_directed() const { return data.directed.is(true); }
  bool ignores_weights() const { return data.weighted.is(false); }

  bool wants_times() const { return !is_secondary && !data.time.empty() && data.time != "none"; }

  /// Whether a reader must find relations, and not only may.
  bool needs_relations() const { return relation_names != nullptr && (is_secondary || data.relation.is_set()); }

  // Collective.
  bool has_weights() const;
  bool has_types() const { return has_types_in_ids || !data.types.empty() || input.comm().any(types.size() > 0); }

  /// For a file that states two sides, before its first edge. Settings have the last word.
  void say_bipartite() { bipartite = data.bipartite.is_set() ? *data.bipartite : !wants_directed(); }

  /// For a matrix.
  void require_square(Index rows, Index columns) const;

  /// Collective: makes each row of a matrix a node, and each column in a bipartite graph, numbered from `first`.
  void add_numbered_nodes(Index rows, Index columns, Index first);

  template <class Id>
  void add_edge(EdgeBatch& batch, Id source, Id target) const {
    batch.ends.add(source, GraphSide::kSource);
    batch.ends.add(target, target_side());
  }

  /// Fails unless it is a number that is allowed as a weight. Where weights are ignored, a row may have any number.
  float weight(const RowCursor& row, std::string_view text) const;
  float weight(std::string_view source, std::string_view target, std::string_view text) const;

  /// Collective: takes the batch's content.
  void collect(EdgeBatch& batch);

  /// Collective: reads the input, with `parse` filling a batch from each block.
  void read_text(const std::function<void(const TextBlock&, EdgeBatch&)>& parse);

  /// Collective, once all is read: settles the direction, and fails if the settings asked for what was not there.
  void finish();

  // Collective, once the dictionaries have numbers: these replace tickets by nodes or `Relation`s, or `kUnknownNode`.
  void redeem_ends() { dictionary.redeem(blocks, &CooBlock::ends); }
  void redeem_relations();

  /// Collective: takes the blocks.
  Assembly take_assembly(const Nodes& nodes, bool directed);
};

inline std::string typed_id(std::string_view type, std::string_view id) { return fmt::format("{}:{}", type, id); }

/// Every row of a matrix becomes a node, so a few bytes could ask for any amount of memory.
void require_few_nodes(const Input& input, Index nodes, Index entries);

}  // namespace krein::io
