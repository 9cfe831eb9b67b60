#pragma once

#include <optional>
#include <string_view>

#include "query/input.hpp"
#include "query/served.hpp"

// The relations that a request names. Calls that take a `ServedModel` are collective.
namespace krein::query {

/// Whether a request's `side` is the one that edges lead to. Fails on an unknown one.
bool is_far_side(std::string_view side);

/// What nodes on that side ask with: the named relation, which may be left out if there is but one, or its inverse.
/// None for a model without relations.
std::optional<Relation> asked_relation(const Model& model, std::string_view name, std::string_view side);

/// This rank's rows of the nodes that a relation can lead to.
Buffer<Node> rows_of_tails(const Model& model, Relation relation);

/// Some rows of a list of triples, as they were named and as numbers.
struct ReadTriples {
  Ids heads;
  Ids names;  ///< of the relations
  Ids tails;
  Buffer<Arc> pairs;
  Buffer<Relation> relations;
};

/// As `read_pairs`. Fails on what the model does not know.
void read_triples(const ServedModel& served, const Source<EdgeArrays>& source,
                  const std::function<void(const ReadTriples&)>& visit);

}  // namespace krein::query
