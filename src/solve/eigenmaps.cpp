
#include "core/log.hpp"
#include "solve/solve.hpp"
#include "solve/spectrum.hpp"

namespace krein::solve {

// L z = lambda D z is P z = (1 - lambda) z.
Solution eigenmaps(const Comm& comm, Spec spec, const Dataset& dataset) {
  Transition walk(comm, dataset);
  const Components components(walk);
  if (components.count() + components.isolated() > 1) {
    note("{} components and {} isolated nodes", format_count(components.count()), format_count(components.isolated()));
  }
  const Index dim = settle_dim(spec, 32, spectrum_size(walk, components), "this graph");
  spec.tolerance.otherwise(1e-6);
  const Eigenpairs pairs = leading_spectrum(walk, components, dim, {*spec.tolerance, spec.iterations, spec.seed});

  Solution solution{converted<float>(pairs.vectors)};
  components.place_small(pairs.vectors, walk.degrees, spec.seed, solution.vectors);
  for (const double value : pairs.values) solution.eigenvalues.push_back(1 - value);
  solution.chosen = std::move(spec);
  return solution;
}

}  // namespace krein::solve
