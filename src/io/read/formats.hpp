#pragma once

#include "io/read/edge_file.hpp"
#include "io/read/feature_file.hpp"

// A format is a function that reads it, declared here, and a row of a table in formats.cpp. All reading is collective.
namespace krein::io {

/// By the format that the settings name, or else the first that knows the file's first bytes or its extension.
void read_edges(EdgeFile& file);
void read_features(FeatureFile& file);

void read_edge_table(EdgeFile& file);
bool is_matrix(const Input& input, const TextTable& table);
void read_matrix(EdgeFile& file);
bool is_adjacency_list(const Input& input);
void read_adjacency_list(EdgeFile& file);
bool is_multiline_adjacency_list(const Input& input);
void read_multiline_adjacency_list(EdgeFile& file);
bool is_lgl(const Input& input);
void read_lgl(EdgeFile& file);
void read_sif(EdgeFile& file);
bool is_npz(const Input& input);
void read_npz_edges(EdgeFile& file);
bool is_gexf(const Input& input);
void read_gexf(EdgeFile& file);
bool is_gml(const Input& input);
void read_gml(EdgeFile& file);
bool is_pajek(const Input& input);
void read_pajek(EdgeFile& file);
bool is_matrix_market(const Input& input);
void read_matrix_market_edges(EdgeFile& file);
bool is_dot(const Input& input);
void read_dot(EdgeFile& file);
bool is_graphml(const Input& input);
void read_graphml(EdgeFile& file);
bool is_hdf5(const Input& input);
void read_hdf5_edges(EdgeFile& file);

void read_feature_table(FeatureFile& file);
bool is_index_value_rows(const Input& input);
void read_index_value_rows(FeatureFile& file);
void read_matrix_market_features(FeatureFile& file);
void read_npz_features(FeatureFile& file);
bool is_json(const Input& input);
void read_json_features(FeatureFile& file);
bool is_npy(const Input& input);
void read_npy(FeatureFile& file);
bool is_word2vec_binary(const Input& input);
void read_word2vec_binary(FeatureFile& file);
void read_hdf5_features(FeatureFile& file);

/// With XML's `&amp;` and `&#235;` replaced. The text has no double quote.
std::string without_entities(std::string_view text);

Labels read_hdf5_labels(const Input& input, const Nodes& nodes);

}  // namespace krein::io
