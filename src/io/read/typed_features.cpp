#include "io/read/typed_features.hpp"

#include <fmt/ranges.h>

#include "graph/blocks.hpp"
#include "graph/reshape.hpp"
#include "io/read/in_memory.hpp"
#include "io/typed_paths.hpp"

namespace krein::io {
namespace {

const TypeBlock& block_named(const std::vector<TypeBlock>& blocks, const std::string& type) {
  const auto found = std::ranges::find(blocks, type, &TypeBlock::type);
  if (found != blocks.end()) return *found;
  std::vector<std::string> names(blocks.size());
  std::ranges::transform(blocks, names.begin(), [](const TypeBlock& block) { return quote(block.type); });
  fail("{}; the model has features for {}, so give them as TYPE=FILE",
       type.empty() ? "the features name no type" : fmt::format("the features are of the type {}", quote(type)),
       fmt::join(names, ", "));
}

/// An id that starts with its type stays as it is.
void put_type_before_ids(const std::string& type, FeatureFile& file) {
  const std::string prefix = typed_id(type, "");
  for (FeatureBlock& block : file.blocks) {
    Strings ids;
    for (Index i = 0; i < block.ids.size(); ++i)
      block.ids[i].starts_with(prefix) ? ids.push_back(block.ids[i]) : ids.push_back(typed_id(type, block.ids[i]));
    block.ids = std::move(ids);
  }
}

}  // namespace

std::vector<FeaturesOfType> by_type(const FileOrArrays& given) {
  std::vector<FeaturesOfType> sources;
  if (given.arrays == nullptr) {
    for (const auto& [type, path] : typed_paths(given.path)) sources.push_back({type, path});
  } else if (!given.arrays->feature_type.empty()) {
    sources.push_back({given.arrays->feature_type, given});
  } else {
    for (GraphArrays& part : given.arrays->features_of_types)
      sources.push_back({part.feature_type, FileOrArrays(part)});
  }
  return sources;
}

TypedFeatures::TypeFile::TypeFile(const Comm& comm, FeaturesOfType its_source, DataSettings settings)
    : source(std::move(its_source)), input(open(comm, source.given)), data(std::move(settings)) {}

TypedFeatures::TypedFeatures(const Comm& comm, std::vector<FeaturesOfType> sources, const DataSettings& data,
                             std::vector<TypeBlock> blocks)
    : comm_(comm), blocks_(std::move(blocks)) {
  if (data.feature_side.is_set()) fail("the features name their types, so data.feature_side does not apply");
  std::ranges::sort(sources, id_before, &FeaturesOfType::type);
  if (const auto twin = std::ranges::adjacent_find(sources, {}, &FeaturesOfType::type); twin != sources.end())
    fail("the type {} has features twice", quote(twin->type));
  if (std::ssize(sources) > kMaxTypes) fail("the features are of more than the limit of {} types", kMaxTypes);
  for (FeaturesOfType& source : sources) {
    if (blocks_.size() == 1 && source.type.empty()) source.type = blocks_[0].type;
    const TypeBlock* const block = blocks_.empty() ? nullptr : &block_named(blocks_, source.type);
    if (source.type.empty()) fail("some features name no type, though others do");
    TypeFile& part = files_.emplace_back(comm, source, data);
    if (block == nullptr) continue;
    part.file.expected_dim = block->columns.size();
    part.file.expected_names = block->names;
    part.data.missing_features = 1;  // the other files' nodes
    if (block->first_index >= 0) part.data.first_index.otherwise(block->first_index);
  }
}

void TypedFeatures::read(Dictionary& dictionary, bool bipartite, bool has_types_in_ids) {
  for (TypeFile& part : files_) {
    const std::string& type = part.source.type;
    if (bipartite && type != "source" && type != "target")
      fail("the features are of the type {}, but a bipartite graph has only source and target", quote(type));
    read_features(part.source.given, part.file);
    part.file.finish();
    if (part.file.dim == 0 && blocks_.empty()) fail("{} has no features", part.input.name());
    if (!part.file.type_blocks.empty()) fail("{} has the features of several types already", part.input.name());
    if (has_types_in_ids) put_type_before_ids(type, part.file);
    part.file.side = bipartite && type == "target" ? GraphSide::kTarget : GraphSide::kSource;
    part.file.add_nodes(dictionary, part.file.side);
  }
}

void TypedFeatures::state_types(EdgeFile& edges) const {
  for (const TypeFile& part : files_) {
    for (const FeatureBlock& block : part.file.blocks) {
      for (Index i = 0; i < block.ids.size(); ++i) {
        edges.typed_ids.push_back(block.ids[i]);
        edges.types.push_back(part.source.type);
      }
    }
  }
}

Features TypedFeatures::place(const Nodes& nodes) {
  const bool is_fitted = !blocks_.empty();
  for (const TypeFile& part : files_) {
    if (is_fitted) break;
    const Index first = blocks_.empty() ? 0 : blocks_.back().columns.end;
    blocks_.push_back({part.source.type,
                       {first, first + part.file.dim},
                       part.file.is_sparse,
                       part.data.first_index.is_set() ? *part.data.first_index : -1,
                       part.file.names});
  }
  if (blocks_.back().columns.end > kMaxFeatures)
    fail("the features of all types together are wider than the limit of {}", kMaxFeatures);
  Features all{.blocks = blocks_, .block_of_row = Buffer<std::int16_t>(nodes.ids.size(), -1)};
  std::vector<Features> placed;
  for (const TypeBlock& block : blocks_) {
    const Index dim = block.columns.size();
    const auto part = std::ranges::find(files_, block.type, [](const TypeFile& one) { return one.source.type; });
    if (part == files_.end()) {
      placed.push_back({dim, block.is_sparse});
      continue;
    }
    Features rows = is_fitted ? part->file.place_as_trained(nodes, block.is_sparse) : part->file.place(nodes);
    rows.blocks = {{.columns = {0, dim}, .is_sparse = block.is_sparse}};
    comm_.agree([&] {
      for (Index row = 0; row < nodes.ids.size(); ++row) {
        rows.block_of_row.push_back(rows.lacks(row) ? -1 : 0);
        if (rows.lacks(row)) continue;
        if (std::exchange(all.block_of_row[row], static_cast<std::int16_t>(placed.size())) >= 0)
          fail("{} has features of the type {}, and of another too", quote(nodes.ids[row]), quote(block.type));
      }
    });
    placed.push_back(rows_of_block(rows, 0));
  }
  join_blocks(placed, all);
  for (const int block : all.block_of_row) all.is_missing.push_back(block < 0 ? 1 : 0);
  if (!comm_.any(std::ranges::count(all.is_missing, 1) > 0)) all.is_missing = {};
  return all;
}

}  // namespace krein::io
