#include "io/read/edge_file.hpp"

#include <cmath>

namespace krein::io {
namespace {

constexpr std::string_view kNegative =
    "the weight {} is negative; only loss.kind=gaussian fits such values, and data.weighted=false ignores them";
constexpr std::string_view kNoWeight = "; if it is no weight, set data.weighted=false";

}  // namespace

float EdgeFile::weight(const RowCursor& row, std::string_view text) const {
  if (ignores_weights()) return row.number(text, "the value");
  const float value = row.number(text, "the weight", kNoWeight);
  if (value < 0 && !signed_weights) row.refuse(kNegative, quote(text));
  return value;
}

float EdgeFile::weight(std::string_view source, std::string_view target, std::string_view text) const {
  const auto value = static_cast<float>(to_number(trimmed(text)).value_or(NAN));
  if (std::isfinite(value) && (value >= 0 || signed_weights)) return value;
  const std::string where = fmt::format("{}, the edge from {} to {}", input.name(), quote(source), quote(target));
  if (!std::isfinite(value)) fail("{}: the weight is {}, expected a finite number{}", where, quote(text), kNoWeight);
  fail("{}: {}", where, fmt::format(kNegative, quote(text)));
}

void EdgeFile::collect(EdgeBatch& batch) {
  if (!batch.weights.empty()) batch.weights.resize(batch.ends.size() / 2, 1.0F);
  directions |= batch.directions;
  incomplete += std::exchange(batch.incomplete, 0);
  CooBlock entries{dictionary.tickets(batch.ends), batch.weights, batch.times};
  if (has_relations) entries.relations = relation_names->tickets(batch.relations);
  if (entries.size() > 0) blocks.push_back(std::move(entries));
  if (input.comm().any(batch.nodes.size() > 0)) dictionary.tickets(batch.nodes);
  batch.ends.clear();
  batch.weights.clear();
  batch.times.clear();
  batch.relations.clear();
  batch.nodes.clear();
}

void EdgeFile::read_text(const std::function<void(const TextBlock&, EdgeBatch&)>& parse) {
  std::vector<EdgeBatch> batches(input.pieces());
  input.read_text([&](const TextBlock& block, int piece) { parse(block, batches[piece]); },
                  [&] {
                    for (EdgeBatch& batch : batches) collect(batch);
                  });
}

void EdgeFile::require_square(Index rows, Index columns) const {
  if (rows == columns || bipartite) return;
  ask(input.name(), fmt::format("the matrix is {} by {}, so its rows and columns are different nodes", rows, columns),
      "", {{"data.bipartite=true", "they are two sides"}});
}

void EdgeFile::add_numbered_nodes(Index rows, Index columns, Index first) {
  constexpr Index kStep = Index{1} << 17U;
  const Comm& comm = input.comm();
  EdgeBatch batch;
  for (const auto& [count, side] :
       {std::pair{rows, GraphSide::kSource}, {bipartite ? columns : 0, GraphSide::kTarget}}) {
    for (Index begin = 0; begin < count; begin += kStep * comm.size()) {
      const Range mine = Range{begin, std::min(count, begin + (kStep * comm.size()))}.piece(comm.rank(), comm.size());
      for (Index node = mine.begin; node < mine.end; ++node) batch.nodes.add(first + node, side);
      collect(batch);
    }
  }
}

bool EdgeFile::has_weights() const {
  return input.comm().any(std::ranges::any_of(blocks, [](const CooBlock& block) { return !block.weights.empty(); }));
}

void EdgeFile::finish() {
  if (needs_relations() && !has_relations)
    fail("{} has no relations ({}), expected a table of head, relation and tail", input.name(), description);
  const Comm& comm = input.comm();
  const bool some_directed = comm.any((directions & EdgeBatch::kDirected) != 0);
  if (comm.any((directions & EdgeBatch::kUndirected) != 0) && some_directed && !data.directed.is_set() && !bipartite) {
    ask(input.name(), "the graph mixes directed and undirected edges", "",
        {{"data.directed=true", "each leads from its first node to its second"},
         {"data.directed=false", "none has a direction"}});
  }
  says_directed = says_directed || some_directed;
  if (const Index rows = comm.sum(incomplete); rows > 0)
    description += fmt::format("; {} rows lack an end, and add no edge", rows);
  if (has_weights() || is_secondary || ignores_weights()) return;
  if (!data.weight.empty()) fail("data.weight is {}, but no edge of {} has that", quote(data.weight), input.name());
  if (data.weighted.is(true))
    fail("data.weighted is true, but {} has no column of weights, nor such an attribute; name it in data.weight",
         input.name());
}

void EdgeFile::redeem_relations() {
  relation_names->redeem(blocks, &CooBlock::relations);
  for (CooBlock& block : blocks) {
    for (Node& relation : block.relations) relation = relation == kUnknownNode ? relation : 2 * relation;
  }
}

Assembly EdgeFile::take_assembly(const Nodes& nodes, bool directed) {
  const MergeRules rules{!directed, true, signed_weights, data.count_repeats};
  return {input.comm(), std::move(blocks), nodes.total(), nodes.total(), rules};
}

void require_few_nodes(const Input& input, Index nodes, Index entries) {
  constexpr Index kAlways = Index{1} << 20U;
  constexpr Index kForEachEntry = 64;
  if (nodes > kAlways + (kForEachEntry * entries)) {
    fail("{} claims {} nodes for {} entries; the limit is {}, and {} more for each entry", input.name(), nodes, entries,
         kAlways, kForEachEntry);
  }
}

}  // namespace krein::io
