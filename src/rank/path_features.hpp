#pragma once

#include "comm/comm.hpp"
#include "rank/pair_features.hpp"

// The pair features of a graph without relations: the sums of rank/paths.hpp.
namespace krein {

/// The dataset stays in use. Collective.
std::unique_ptr<Paths> make_plain_paths(const Comm& comm, const Dataset& dataset, double half_life);

Buffer<float> prior_of_path_features();

}  // namespace krein
