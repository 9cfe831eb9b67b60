#pragma once

#include "comm/comm.hpp"
#include "rank/pair_features.hpp"

// The pair features of a graph with relations: what its rules say of a triple, and what heads like its own have for
// tails.
namespace krein {

/// The dataset stays in use. A relation's rules are learned when it is first asked about. Collective.
std::unique_ptr<Paths> make_rule_paths(const Comm& comm, const Dataset& dataset);

Buffer<float> prior_of_rule_features();

}  // namespace krein
