#pragma once

#include <optional>
#include <string>
#include <vector>

#include "comm/route.hpp"
#include "graph/reshape.hpp"
#include "io/lookup.hpp"
#include "io/read/assembly.hpp"
#include "io/read/dictionary.hpp"
#include "io/read/row.hpp"

namespace krein::io {

inline constexpr Index kMaxFeatures = Index{1} << 26U;

/// Some rows of a feature file, on the rank that read them.
struct FeatureBlock {
  Strings ids;
  Buffer<Place> places;
  Features rows;

  Index size() const { return std::ssize(places); }
  /// Collective: the rows that arrive here. All ranks' blocks must have one width and one storage.
  FeatureBlock sent_along(Route& route) const;
};

/// What a feature format reads from and writes to.
struct FeatureFile {
  Input& input;
  DataSettings& data;
  Index expected_dim = 0;  ///< by a trained model, with its names if it has any
  std::vector<std::string> expected_names;

  std::vector<FeatureBlock> blocks;
  Index dim = 0;                        ///< at least; blocks may be wider
  bool is_sparse = false;               ///< a dense file too ends up sparse if it is mostly zeros
  bool open_ended = false;              ///< its width is only that of its greatest index
  bool selected = false;                ///< whether the format has applied `data.feature_columns` itself
  std::optional<Index> first_row;       ///< its id, in a file without ids
  std::vector<std::string> names;       ///< of the columns, or none
  std::vector<TypeBlock> type_blocks;   ///< of a converted graph whose types have their own features
  GraphSide side = GraphSide::kEither;  ///< of a bipartite graph, that the ids are on
  std::string description;

  /// Collective: reads the input, with `parse` filling a block. Where `first_row` is set, rows get their ids here.
  void read_text(const std::function<void(const TextBlock&, FeatureBlock&)>& parse);

  /// Collective: the root runs `produce`, and the blocks that it emits go to the ranks in turn.
  void deal(const std::function<void(const std::function<void(FeatureBlock&)>& emit)>& produce);

  /// Says that rows have no ids, and are counted from `usual` unless the user chose otherwise.
  void count_rows_from(Index usual) { first_row = data.first_row.is_set() ? *data.first_row : usual; }

  /// Adds rows that have no lines, from row `position` of the file on. Without ids they are counted.
  void add_rows(Features rows, Index position, Strings ids = {});

  /// Collective: adds the rows of a matrix whose entries may be on any rank.
  void add_entries(std::vector<CooBlock> entries, Index rows, Index columns, bool is_symmetric);

  Index count_rows() const;  ///< collective

  /// Collective, once all is read: selects columns, and gives all blocks one width and one storage.
  void finish();

  /// Collective: as `Dictionary::add`, with the rows' ids.
  void add_nodes(Dictionary& dictionary, GraphSide of_ids);

  /// Collective: moves each row to the owner of its node. Nodes without a row are missing, up to the share allowed.
  Features place(const Nodes& nodes);
  /// The same for new nodes: in the expected width and order, and in this storage.
  Features place_as_trained(const Nodes& nodes, bool sparse);
};

/// Stores dense rows as sparse ones if they are mostly zeros.
void compact(Features& features);

/// Fails at the first value that is not finite. `first` is the row of the file that the matrix starts at.
/// Where values `may_be_missing`, NaN is allowed.
void require_finite(std::string_view file, View<const float> rows, Index first, bool may_be_missing = false);

}  // namespace krein::io
