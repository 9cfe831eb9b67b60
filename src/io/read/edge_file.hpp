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
  Buffer<float> weights;  ///< one for each edge, or none
  Buffer<double> times;   ///< likewise
  IdBatch nodes;          ///< that may have no edge
};

/// What an edge format reads from and writes to.
struct EdgeFile {
  Input& input;
  const DataSettings& data;
  Dictionary& dictionary;
  bool signed_weights;

  std::vector<Entries> blocks;  ///< of tickets
  bool bipartite = data.bipartite.is(true);
  bool says_directed = false;
  bool timed = false;
  std::string description;  ///< the format and columns, for the log

  Side target_side() const { return bipartite ? Side::kTarget : Side::kSource; }
  bool wants_directed() const { return data.directed.is_set() && *data.directed; }
  bool ignores_weights() const { return data.weighted.is_set() && !*data.weighted; }

  template <class Id>
  void add_edge(EdgeBatch& batch, Id source, Id target) const {
    batch.ends.add(source, Side::kSource);
    batch.ends.add(target, target_side());
  }

  /// Fails unless it is a number that is allowed as a weight.
  float weight(const Row& row, std::string_view text) const;
  float weight(std::string_view source, std::string_view target, std::string_view text) const;

  /// Collective: takes the batch's content.
  void collect(EdgeBatch& batch);

  /// Collective: reads the input, with `parse` filling a batch from each block.
  void read_text(const std::function<void(const Block&, EdgeBatch&)>& parse);

  /// Collective: the root alone fills a batch from the whole text.
  void read_whole(const std::function<void(const std::string& text, EdgeBatch&)>& parse);
};

/// Delimited text with a row for each edge.
struct EdgeTable : Table {
  EdgeTable(const Input& input, const DataSettings& data);

  Index source = 0;
  Index target = 1;
  std::optional<Index> weight;
  std::optional<Index> time;
  bool has_attributes = false;  ///< NetworkX's `{'weight': 2}` after the pair
};

}  // namespace krein::io
