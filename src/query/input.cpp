#include "query/input.hpp"

#include <charconv>

#include "core/error.hpp"
#include "io/lists.hpp"
#include "io/load.hpp"
#include "io/triples.hpp"
#include "query/results.hpp"

namespace krein::query {

Features copy_of(const FeatureArrays& features, Index dim) {
  const Index count = std::ssize(features.values);
  const bool is_dense = features.offsets.empty() && features.columns.empty();
  if (count > 0 && (dim == 0 || !std::cmp_equal(features.dim, dim) || (is_dense && count % dim != 0)))
    fail("the features are {} values with a dim of {}, expected whole rows of {}", count, features.dim, dim);
  if (is_dense) return {dim, false, Matrix<float>({features.values.data(), count > 0 ? count / dim : 0, dim})};
  Features rows{dim, true};
  rows.sparse.offsets.assign(features.offsets.begin(), features.offsets.end());
  for (const size_t column : features.columns) rows.sparse.add(static_cast<Node>(std::min<size_t>(column, kMaxNodes)));
  rows.sparse.values.assign(features.values.begin(), features.values.end());
  return rows;
}

io::IdSpan GraphViews::view(const Ids& ids) {
  if (!ids.is_text()) return ids.numbers();
  std::vector<std::string_view>& texts = texts_.emplace_back(ids.size());
  for (size_t i = 0; i < ids.size(); ++i) texts[i] = ids[i];
  return texts;
}

void GraphViews::take(const EdgeArrays& edges) {
  sources = view(edges.sources);
  targets = view(edges.targets);
  weights = edges.weights;
  times = edges.times;
  relations = view(edges.relations);
  source_types = view(edges.source_types);
  target_types = view(edges.target_types);
}

void GraphViews::take(const Comm& comm, const FeatureArrays& rows) {
  feature_ids = view(rows.ids);
  comm.agree([&] { features = copy_of(rows, static_cast<Index>(std::min<size_t>(rows.dim, kMaxNodes))); });
  features.names = rows.names;
  feature_type = rows.type;
}

io::FileOrArrays GraphViews::given(const Source<EdgeArrays>& source) {
  if (source.index() == 0) return std::get<Path>(source);
  take(std::get<EdgeArrays>(source));
  return io::FileOrArrays(*this);
}

io::FileOrArrays GraphViews::given(const Comm& comm, const Source<FeatureArrays>& source) {
  if (source.index() == 0) return std::get<Path>(source);
  take(comm, std::get<FeatureArrays>(source));
  return io::FileOrArrays(*this);
}

Strings to_strings(const Ids& ids, size_t most) {
  Strings strings;
  std::array<char, 24> digits{};
  for (size_t i = 0; i < std::min(most, ids.size()); ++i) {
    strings.push_back(
        ids.is_text()
            ? ids[i]
            : std::string_view(digits.data(), std::to_chars(digits.begin(), digits.end(), ids.numbers()[i]).ptr));
  }
  return strings;
}

void read_ids(const Comm& comm, const Source<Ids>& source, const DataSettings& data,
              const std::function<void(const Strings&)>& visit) {
  if (const auto* ids = std::get_if<Ids>(&source)) return visit(to_strings(*ids));
  io::read_node_list(comm, std::get<Path>(source), data, visit);
}

void read_pairs(const Comm& comm, const Source<EdgeArrays>& source, const DataSettings& data,
                const std::function<void(const Ids&, const Ids&)>& visit) {
  if (const auto* pairs = std::get_if<EdgeArrays>(&source)) {
    comm.agree([&] {
      if (pairs->sources.size() != pairs->targets.size())
        fail("there are {} sources and {} targets, expected as many", pairs->sources.size(), pairs->targets.size());
    });
    return visit(pairs->sources, pairs->targets);
  }
  io::read_pairs(comm, std::get<Path>(source), data,
                 [&](const Strings& sources, const Strings& targets) { visit(borrowed(sources), borrowed(targets)); });
}

ListedEdges read_edges(const Comm& comm, const Source<EdgeArrays>& source, const Model& model) {
  GraphViews views;
  if (model.relations.any()) {
    io::ListedTriples read = io::load_triples(comm, views.given(source), model.settings, model.nodes, model.relations);
    const Index unknown = read.unknown();
    return {std::move(read.triples), unknown, std::move(read.with_unknown_id)};
  }
  ListedEdges listed;
  listed.edges = io::load_edges(comm, views.given(source), model.settings, model.nodes, io::UnknownIds::kDropEdge,
                                &listed.unknown);
  return listed;
}

}  // namespace krein::query
