#include "plan/census.hpp"

#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/footprint.hpp"
#include "core/parallel.hpp"
#include "graph/columns.hpp"
#include "sample/strength.hpp"

namespace krein {

Census take_census(const Comm& comm, const Dataset& dataset) {
  const Features& features = dataset.features;
  Census own{.arcs = real(dataset.links().entries()),
             .inputs = static_cast<double>(
                 std::max<size_t>(1, used_columns(comm, features, dataset.roles, Role::kTrain).size()))};
  for (Index row = 0; row < dataset.edges.rows(); ++row) {
    if (dataset.roles[row] != Role::kTrain) continue;
    own.nodes += 1;
    own.linked_nodes += dataset.edges.degree(row) > 0 ? 1 : 0;
    own.features += static_cast<double>(features.is_sparse ? features.sparse.degree(row) : features.dim);
    own.has_featureless |= features.dim > 0 && lacks_features(features, row) && dataset.edges.degree(row) > 0;
    if (!features.is_sparse) continue;
    for (Index entry = features.sparse.offsets[row]; entry < features.sparse.offsets[row + 1]; ++entry) {
      own.largest_feature = std::max<double>(own.largest_feature, std::abs(features.sparse.value(entry)));
    }
  }
  Census all{comm.sum(own.nodes),
             comm.sum(own.linked_nodes),
             comm.sum(own.arcs),
             comm.sum(own.features),
             own.inputs,
             comm.max(own.largest_feature),
             features.is_sparse,
             dataset.weighted,
             dataset.directed,
             0,
             0,
             comm.any(own.has_featureless),
             real(dataset.relations.count())};
  if (all.arcs == 0) fail("no edge is left to train on; the graph has none, or the split holds them all out");
  all.features /= all.nodes;
  if (dataset.weighted) {
    const Buffer<float>& weights = dataset.edges.values;
    const double mean = comm.sum(std::accumulate(weights.begin(), weights.end(), 0.0)) / all.arcs;
    for (const float weight : weights) own.weight_deviation += (weight - mean) * (weight - mean);
    all.weight_deviation = std::sqrt(comm.sum(own.weight_deviation) / all.arcs);
  }
  if (dataset.timed) {
    const double newest = least_age(comm, dataset.ages);
    for (const float age : dataset.ages.values) own.mean_age += age - newest;
    all.mean_age = static_cast<float>(comm.sum(own.mean_age) / all.arcs);
  }
  all.ranks = comm.size();
  all.threads = comm.sum<double>(thread_count());
  return all;
}

}  // namespace krein
