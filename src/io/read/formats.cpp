#include "io/read/formats.hpp"

#include <algorithm>
#include <array>

#include "io/formats.hpp"

namespace krein::io {
namespace {

template <class File>
struct Format {
  std::string_view name;
  void (*read)(File&);
  bool (*knows)(const Input&);  ///< by content
  std::array<std::string_view, 2> extensions;
};

// The first of each table is what a file is taken for that no other claims.
constexpr auto kEdgeFormats = std::to_array<Format<EdgeFile>>({
    {"table", read_edge_table},
    {"adjacency", read_adjacency_list, nullptr, {".adjlist", ".adj"}},
    {"mtx", read_matrix_market_edges, is_matrix_market, {".mtx"}},
    {"dot", read_dot, is_dot, {".dot", ".gv"}},
    {"graphml", read_graphml, is_graphml, {".graphml"}},
    {"hdf5", read_hdf5_edges, is_hdf5},
});

constexpr auto kFeatureFormats = std::to_array<Format<FeatureFile>>({
    {"table", read_feature_table},
    {"hdf5", read_hdf5_features, is_hdf5},
    {"npy", read_npy, is_npy},
    {"word2vec-binary", read_word2vec_binary, is_word2vec_binary, {".bin"}},
    {"mtx", read_matrix_market_features, is_matrix_market, {".mtx"}},
    {"json", read_json_features, is_json, {".json"}},
    {"sparse", read_index_value_rows, is_index_value_rows, {".svm", ".libsvm"}},
});

template <class Formats>
const auto& choose(const Formats& formats, const Auto<std::string>& name, const Input& input) {
  const std::string extension = input.extension();
  auto found = std::ranges::find_if(formats, [&](const auto& format) {
    return name.is_set() ? format.name == *name : format.knows != nullptr && format.knows(input);
  });
  if (found == formats.end() && !extension.empty()) {
    found =
        std::ranges::find_if(formats, [&](const auto& f) { return std::ranges::count(f.extensions, extension) > 0; });
  }
  return found == formats.end() ? formats.front() : *found;
}

template <class Formats>
std::vector<std::string> names_of(const Formats& formats) {
  std::vector<std::string> names(formats.size());
  std::ranges::transform(formats, names.begin(), [](const auto& format) { return format.name; });
  return names;
}

}  // namespace

std::vector<std::string> edge_format_names() { return names_of(kEdgeFormats); }
std::vector<std::string> feature_format_names() { return names_of(kFeatureFormats); }

void read_edges(EdgeFile& file) { choose(kEdgeFormats, file.data.format, file.input).read(file); }

void read_features(FeatureFile& file) { choose(kFeatureFormats, file.data.feature_format, file.input).read(file); }

}  // namespace krein::io
