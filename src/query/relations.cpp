#include "query/relations.hpp"

#include <fmt/ranges.h>

#include "core/error.hpp"
#include "io/read/input.hpp"
#include "io/triples.hpp"
#include "query/nodes.hpp"
#include "query/results.hpp"

namespace krein::query {
namespace {

/// For messages.
std::string some_names(const Relations& relations) {
  constexpr size_t kMost = 12;
  std::vector<std::string> shown;
  for (size_t i = 0; i < std::min(kMost, relations.names.size()); ++i) shown.push_back(io::quote(relations.names[i]));
  const size_t rest = relations.names.size() - shown.size();
  return fmt::format("{}{}", fmt::join(shown, ", "), rest > 0 ? fmt::format(" and {} more", rest) : "");
}

Relation require_relation(const Relations& relations, std::string_view name) {
  const std::optional<Relation> found = relations.find(name);
  if (!found) fail("the run has no relation {}; it has {}", io::quote(name), some_names(relations));
  return *found;
}

ReadTriples numbered(const ServedModel& served, Ids heads, Ids names, Ids tails, const std::string& origin) {
  const Model& model = served.model;
  ReadTriples read{std::move(heads), std::move(names), std::move(tails)};
  read.pairs = require_pairs(served, read.heads, read.tails, origin);
  served.comm.agree([&] {
    if (model.relations.origin == Relations::kListed) {
      if (read.names.size() != read.pairs.size())
        fail("{}: this run scores triples, so each pair needs a relation", origin);
      const Strings texts = to_strings(read.names);
      for (Index i = 0; i < texts.size(); ++i) read.relations.push_back(require_relation(model.relations, texts[i]));
      return;
    }
    const RelationOfTypes relation_of(model.nodes.types, model.relations);
    for (const Arc pair : read.pairs) {
      const auto type = [&](Node node) { return io::quote(model.nodes.types.names()[model.nodes.types.of(node)]); };
      if (read.relations.emplace_back(relation_of(pair.source, pair.target)) == kUnknownRelation)
        fail("{}: no edge of the run leads from the type {} to {}", origin, type(pair.source), type(pair.target));
    }
    std::vector<std::string> found;
    for (const Relation relation : read.relations) found.push_back(model.relations.names[relation / 2]);
    read.names = Ids(found);
  });
  return read;
}

}  // namespace

bool is_far_side(std::string_view side) {
  if (side == "target" || side == "tail") return true;
  if (!side.empty() && side != "source" && side != "head")
    fail("--side {}: expected source or target, or head or tail", side);
  return false;
}

std::optional<Relation> asked_relation(const Model& model, std::string_view name, std::string_view side) {
  const Relations& relations = model.relations;
  if (!relations.any() && !name.empty()) fail("--relation {}: this run's edges have no relations", name);
  if (!relations.any()) return std::nullopt;
  if (name.empty() && relations.names.size() > 1) fail("name a --relation; the run has {}", some_names(relations));
  const Relation relation = name.empty() ? 0 : require_relation(relations, name);
  return is_far_side(side) ? inverse(relation) : relation;
}

Buffer<Node> rows_of_tails(const Model& model, Relation relation) {
  Buffer<Node> rows;
  for (const int type : model.relations.tail_types[relation])
    std::ranges::copy(owned_rows(model.nodes, model.nodes.of_type(type)), std::back_inserter(rows));
  return rows;
}

void read_triples(const ServedModel& served, const Source<EdgeArrays>& source,
                  const std::function<void(const ReadTriples&)>& visit) {
  const std::string origin = name_of(source, "score");
  const auto take = [&](Ids heads, Ids names, Ids tails) {
    visit(numbered(served, std::move(heads), std::move(names), std::move(tails), origin));
  };
  if (const auto* arrays = std::get_if<EdgeArrays>(&source)) {
    return read_pairs(served.comm, source, served.lists,
                      [&](const Ids& heads, const Ids& tails) { take(heads, arrays->relations, tails); });
  }
  io::read_triples(served.comm, std::get<Path>(source), served.lists, served.model.nodes.types, served.model.relations,
                   [&](const Strings& heads, const Strings& names, const Strings& tails) {
                     take(borrowed(heads), borrowed(names), borrowed(tails));
                   });
}

}  // namespace krein::query
