#pragma once

#include "io/read/feature_file.hpp"
#include "io/read/table.hpp"

// What the columns hold in a table with a row for each node.
namespace krein::io {

/// Takes a first row 0, 1, 2, ... as the header that pandas writes, or asks if it could as well be a node's.
void settle_numbered_header(TextTable& table, const DataSettings& data);

/// By a name that says so, or else the first column if it looks like ids. A data frame's index is the last choice.
std::optional<Index> find_id_column(const TextTable& table);

/// The same for features, where `data.feature_ids` decides, and a doubt is asked about.
std::optional<Index> choose_id_column(const TextTable& table, const DataSettings& data);

/// All but the ids, an index and labels; or those that the settings or a trained model name. Sets the file's names.
std::vector<Index> choose_features(const TextTable& table, FeatureFile& file, std::optional<Index> ids);

}  // namespace krein::io
