#pragma once

#include "io/read/edge_file.hpp"
#include "io/read/feature_file.hpp"

// A format is a function that reads it, declared here, and a row of a table in formats.cpp. All reading is collective.
namespace krein::io {

/// By the format that the settings name, or else the first that knows the file's first bytes or its extension.
void read_edges(EdgeFile& file);
void read_features(FeatureFile& file);

void read_edge_table(EdgeFile& file);
void read_adjacency_list(EdgeFile& file);

void read_feature_table(FeatureFile& file);
bool is_index_value_rows(const Input& input);
void read_index_value_rows(FeatureFile& file);

}  // namespace krein::io
