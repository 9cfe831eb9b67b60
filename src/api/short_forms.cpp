#include <sys/mman.h>

#include <algorithm>
#include <limits>
#include <memory>

#include "comm/comm.hpp"
#include "krein/krein.hpp"
#include "query/results.hpp"

namespace krein {
namespace {

using Neighbors = std::vector<std::vector<Neighbor>>;

static_assert(std::is_same_v<std::make_signed_t<size_t>, std::int64_t>);
std::span<const std::int64_t> as_signed(const std::vector<size_t>& list) {
  return {reinterpret_cast<const std::int64_t*>(list.data()), list.size()};
}

FeatureArrays arrays_of(const Vectors& features, Ids ids = {}) {
  return {std::move(ids), features.dim, features.values, as_signed(features.offsets), as_signed(features.columns)};
}

template <class Row>
Ids ids_of(const std::vector<Row>& rows, std::string Row::*member) {
  Strings ids;
  for (const Row& row : rows) ids.push_back(row.*member);
  return query::owned(std::move(ids));
}

Vectors copy_of(const NumberRows& rows) {
  Vectors vectors{rows.dim};
  vectors.values.reserve(rows.rows * rows.dim);
  // Faulting in small pages would take longer than the copy.
  constexpr size_t kHugePage = size_t{2} << 20U;
  void* start = vectors.values.data();
  size_t bytes = sizeof(float) * vectors.values.capacity();
  if (std::align(kHugePage, kHugePage, start, bytes) != nullptr)
    madvise(start, bytes - (bytes % kHugePage), MADV_HUGEPAGE);
  for (size_t row = 0; row < rows.rows; ++row) {
    const auto append = [&](const auto* all) {
      vectors.values.insert(vectors.values.end(), all + (row * rows.stride), all + (row * rows.stride) + rows.dim);
    };
    rows.doubles == nullptr ? append(rows.floats) : append(rows.doubles);
  }
  return vectors;
}

Neighbors lists_of(const Run& run, NeighborsRequest request, size_t k) {
  request.k = static_cast<std::int64_t>(std::min<size_t>(k, std::numeric_limits<std::int64_t>::max()));
  if (run.sources() < run.size()) request.side = "source";
  Neighbors lists;
  run.neighbors(request, [&](const NeighborsResult& part) {
    for (size_t row = 0; row + 1 < part.offsets.size(); ++row) {
      std::vector<Neighbor>& list = lists.emplace_back();
      for (auto entry = part.offsets[row]; entry < part.offsets[row + 1]; ++entry)
        list.push_back({std::string(part.targets[entry]), part.scores[entry]});
    }
  });
  return lists;
}

}  // namespace

Run Run::train(const Communicator& comm, const Graph& graph, const std::filesystem::path& folder,
               const std::vector<std::string>& settings) {
  std::vector<float> weights(graph.edges.size());
  std::ranges::transform(graph.edges, weights.begin(), &Edge::weight);
  // Edges that all have the default weight have none, so that their repeats do not add up.
  const bool weighted = (*comm).any(std::ranges::any_of(weights, [](float weight) { return weight != 1; }));
  if (!weighted && std::ranges::count(settings, "data.weighted=true") == 0) weights.clear();
  const EdgeArrays edges{ids_of(graph.edges, &Edge::source), ids_of(graph.edges, &Edge::target), weights};
  return Context{comm}.train(
      {{.edges = edges, .features = arrays_of(graph.features, graph.feature_ids), .settings = settings}, folder});
}

Run Run::load(const Communicator& comm, const std::filesystem::path& folder) { return Context{comm}.load(folder); }

Vectors Run::vectors(const std::vector<std::string>& ids) const { return copy_of(vectors_of(ids)); }

Vectors Run::embed(const Vectors& features) const { return copy_of(embed_nodes({{arrays_of(features)}}).vectors); }

std::vector<float> Run::score(const std::vector<std::pair<std::string, std::string>>& pairs) const {
  using Pair = std::pair<std::string, std::string>;
  std::vector<float> scores;
  score({EdgeArrays{ids_of(pairs, &Pair::first), ids_of(pairs, &Pair::second)}},
        [&](const ScoreResult& part) { scores.insert(scores.end(), part.scores.begin(), part.scores.end()); });
  return scores;
}

Neighbors Run::neighbors(const std::vector<std::string>& ids, size_t k) const { return lists_of(*this, {ids}, k); }

Neighbors Run::neighbors_of_features(const Vectors& features, size_t k) const {
  return lists_of(*this, {.new_nodes = {arrays_of(features)}}, k);
}

}  // namespace krein
