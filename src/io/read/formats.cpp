#include "io/read/formats.hpp"

#include <algorithm>
#include <array>

#include "io/formats.hpp"

namespace krein::io {

// NOLINTBEGIN(readability-redundant-declaration): the check sees this file joined to the readers
extern const EdgeFormat kEdgeTable, kDenseMatrix, kMultilineLists, kAdjacencyLists, kSif, kLgl, kMatrixMarketEdges,
    kNpzEdges, kDot, kGraphml, kGexf, kGml, kPajek, kHdf5Edges;
extern const FeatureFormat kFeatureTable, kNpzFeatures, kHdf5Features, kNpy, kWord2vecBinary, kMatrixMarketFeatures,
    kJsonLists, kIndexValueRows;
// NOLINTEND(readability-redundant-declaration)

namespace {

// In the order in which they are tried. The first is what a file is taken for that no other claims.
constexpr std::array kEdgeFormats{
    &kEdgeTable, &kDenseMatrix, &kMultilineLists, &kAdjacencyLists, &kSif, &kLgl,   &kMatrixMarketEdges,
    &kNpzEdges,  &kDot,         &kGraphml,        &kGexf,           &kGml, &kPajek, &kHdf5Edges};
constexpr std::array kFeatureFormats{&kFeatureTable,   &kNpzFeatures,          &kHdf5Features, &kNpy,
                                     &kWord2vecBinary, &kMatrixMarketFeatures, &kJsonLists,    &kIndexValueRows};

template <class Formats>
const auto& choose(const Formats& formats, const Auto<std::string>& name, const Input& input) {
  for (const auto* format : formats) {
    if (name.is_set() ? format->name == *name : format->knows != nullptr && format->knows(input)) return *format;
  }
  const std::string extension = input.extension();
  for (const auto* format : formats) {
    if (!extension.empty() && std::ranges::count(format->extensions, extension) > 0) return *format;
  }
  return *formats.front();
}

/// Fails if one of the settings is given, and the format cannot honour it.
template <class File>
void require_obeyed(const Format<File>& format, const Input& input,
                    std::initializer_list<std::pair<std::string_view, bool>> settings) {
  for (const auto& [key, is_given] : settings) {
    if (!is_given || format.obeys.find(fmt::format("{} ", key)) != kNotFound) continue;
    fail("{} does not apply to {}, whose format is {}{}", key, input.name(), format.name,
         format.obeys == kAttributeSettings ? "; data.weight names the attribute that is the weight" : "");
  }
}

template <class Formats>
std::vector<std::string> names_of(const Formats& formats) {
  std::vector<std::string> names(formats.size());
  std::ranges::transform(formats, names.begin(), [](const auto* format) { return format->name; });
  return names;
}

}  // namespace

std::vector<std::string> edge_format_names() { return names_of(kEdgeFormats); }
std::vector<std::string> feature_format_names() { return names_of(kFeatureFormats); }

void read_edges(EdgeFile& file) {
  const DataSettings& data = file.data;
  const auto& format = choose(kEdgeFormats, data.format, file.input);
  if (!file.is_secondary) {
    require_obeyed(format, file.input,
                   {{"data.header", data.header.is(true)},
                    {"data.delimiter", data.delimiter.is_set()},
                    {"data.columns", !data.columns.empty()},
                    {"data.weight", !data.weight.empty()},
                    {"data.time", file.wants_times()},
                    {"data.type_columns", data.type_columns.is_set() && !data.type_columns.is("none")},
                    {"data.id_attribute", !data.id_attribute.empty()}});
  }
  format.read(file);
  file.finish();
}

void read_features(FeatureFile& file) {
  const DataSettings& data = file.data;
  const auto& format = choose(kFeatureFormats, data.feature_format, file.input);
  if (file.expected_dim == 0) {
    require_obeyed(format, file.input,
                   {{"data.feature_ids", data.feature_ids.is_set() && !data.feature_ids.is("none")},
                    {"data.feature_header", data.feature_header.is(true)}});
  }
  format.read(file);
}

}  // namespace krein::io
