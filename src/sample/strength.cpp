#include "sample/strength.hpp"

#include <algorithm>
#include <cmath>

namespace krein {

void temper_weights(const Comm& comm, SparseRows& edges) {
  double logarithms = 0;
  for (const float weight : edges.values) logarithms += std::log(weight);
  logarithms = comm.sum(logarithms);
  const auto arcs = static_cast<double>(comm.sum(edges.entries()));
  const auto nodes = static_cast<double>(comm.sum(edges.rows()));
  const auto typical = static_cast<float>(std::exp(logarithms / arcs));
  const double knee = 1 + (200 * arcs / (nodes * nodes));
  for (float& weight : edges.values)
    weight = static_cast<float>((0.1 / knee) + (knee * std::log1p(weight / (knee * typical))));
}

void fade_weights(const Comm& comm, const SparseRows& ages, double half_life, SparseRows& edges) {
  constexpr double kLeast = 0.05;
  const float newest = least_age(comm, ages);
  edges.values.resize(edges.entries(), 1);
  for (Index entry = 0; entry < edges.entries(); ++entry)
    edges.values[entry] *=
        static_cast<float>(kLeast + ((1 - kLeast) * std::exp2((newest - ages.values[entry]) / half_life)));
}

float least_age(const Comm& comm, const SparseRows& ages) {
  return comm.min(ages.values.empty() ? INFINITY : std::ranges::min(ages.values));
}

}  // namespace krein
