#include "comm/stop.hpp"
#include "core/error.hpp"
#include "eval/top_k.hpp"
#include "graph/fetch.hpp"
#include "query/input.hpp"
#include "query/newcomers.hpp"
#include "query/nodes.hpp"
#include "query/relations.hpp"
#include "query/results.hpp"
#include "query/verbs.hpp"

namespace krein::query {
namespace {

/// For each of some queries a row of neighbours, the best first.
struct NeighborLists {
  Buffer<Index> offsets = {0};
  Strings ids;
  Buffer<float> scores;
};

/// The k best of two lists for each query. Those of `second` start at `row`.
NeighborLists merged(const NeighborLists& first, const NeighborLists& second, Index row, Index k) {
  NeighborLists both;
  for (size_t i = 0; i + 1 < first.offsets.size(); ++i, ++row) {
    Range a{first.offsets[i], first.offsets[i + 1]};
    Range b{second.offsets[row], second.offsets[row + 1]};
    for (Index left = std::min(k, a.size() + b.size()); left > 0; --left) {
      const bool takes_first = b.size() == 0 || (a.size() > 0 && first.scores[a.begin] >= second.scores[b.begin]);
      const NeighborLists& from = takes_first ? first : second;
      const Index entry = (takes_first ? a : b).begin++;
      both.ids.push_back(from.ids[entry]);
      both.scores.push_back(from.scores[entry]);
    }
    both.offsets.push_back(both.ids.size());
  }
  return both;
}

class Neighbors {
 public:
  Neighbors(const ServedModel& served, const NeighborsRequest& request)
      : served_(served), comm_(served.comm), model_(served.model), request_(request) {
    side_ = side_of_queries();
    check();
    if (!request.similar) relation_ = asked_relation(model_, request.relation, request.side);
    const Similarity::Shape& shape = model_.similarity->shape;
    if (request.similar) cosine_ = make_similarity({"cosine", std::min(shape.width, shape.published)});
    is_given(request.new_nodes) ? ask_about_new_nodes() : ask_about_known_nodes();
    anchors_.vectors = search_.queries;
    if (!relation_) return;
    anchors_.relations.assign(anchors_.vectors.rows, *relation_);
    search_.queries = moved_ = query_vectors(model_.embedding(), row_pointers(anchors_.vectors), anchors_.relations);
  }

  /// New candidates are searched first, and their lists are merged into those of the run's nodes as these come.
  void answer(const std::function<void(const NeighborsResult&)>& sink) {
    std::optional<NewNodes> fresh;
    if (is_given(request_.new_candidates)) fresh = read_new_nodes(served_, request_.new_candidates);
    if (fresh && !has_ids(*fresh)) fail("new candidates need ids");
    auto [old_rows, fresh_rows] = candidate_rows(fresh ? &fresh->nodes : nullptr);
    const NeighborLists of_fresh = fresh ? search_new(*fresh, std::move(fresh_rows)) : NeighborLists();
    search_.candidates = std::move(old_rows);
    scan(model_.nodes, model_.outputs, search_, [&](Range some, NeighborLists lists) {
      if (fresh) lists = merged(lists, of_fresh, some.begin, request_.k);
      const Ids sources = ids_.size() == 0
                              ? Ids()
                              : Ids(std::span(ids_.offsets).subspan(some.begin, some.size() + 1), ids_.bytes.data());
      sink({sources, lists.offsets, borrowed(lists.ids), lists.scores, side_ == io::GraphSide::kTarget});
    });
  }

 private:
  void check() const {
    if (request_.k < 1) fail("-k {}: expected at least 1", request_.k);
    if (is_given(request_.new_nodes) &&
        (is_given(request_.exclude) || (request_.exclude_known && !is_given(request_.new_nodes.edges))))
      fail("new nodes have no edges to exclude but those of --edges, which --exclude-known leaves out");
    if (!request_.side.empty() && !model_.nodes.bipartite() && !model_.relations.any())
      fail("--side is for bipartite graphs and those with relations, and this is neither");
    if (request_.similar && model_.relations.any() &&
        (!request_.relation.empty() || !request_.side.empty() || request_.exclude_known || is_given(request_.exclude)))
      fail("--similar compares nodes under no relation, so it takes no --relation, --side or --exclude");
    if (request_.by == "ranker" && (request_.similar || is_given(request_.new_candidates)))
      fail("--by ranker: similar nodes and new candidates are ordered by the vectors alone");
  }

  /// The ranker knows how the run's sources, or new ones with edges, link to its targets.
  bool is_ranked() const {
    const bool can = !request_.similar && !is_given(request_.new_candidates) && side_ == io::GraphSide::kSource &&
                     (!is_given(request_.new_nodes) || (is_given(request_.new_nodes.edges) && !relation_));
    if (!can && request_.by == "ranker")
      fail("--by ranker: targets, and new nodes without --edges, are answered by the vectors alone");
    return served_.uses_ranker(request_.by) && can;
  }

  /// Unless told, that of the first named node, or else the sources.
  io::GraphSide side_of_queries() const {
    bool is_target = is_far_side(request_.side) && model_.nodes.bipartite();
    if (model_.nodes.bipartite() && request_.side.empty() && request_.ids && !is_given(request_.new_nodes)) {
      const Index asker = comm_.min<Index>(request_.ids->size() > 0 ? comm_.rank() : comm_.size());
      const Strings first = to_strings(*request_.ids, asker == comm_.rank() ? 1 : 0);
      const Buffer<Node> found = io::require_nodes(comm_, model_.nodes, first, served_.name());
      is_target = comm_.any(!found.empty() && found[0] >= model_.nodes.targets().begin);
    }
    return is_target ? io::GraphSide::kTarget : io::GraphSide::kSource;
  }

  io::GraphSide side_of_answers() const {
    return (side_ == io::GraphSide::kSource) == request_.similar ? io::GraphSide::kSource : io::GraphSide::kTarget;
  }

  /// How these outputs are compared: by the model, or by the cosine of their vectors.
  Embedding embedding(const Partition& partition, View<const float> outputs) const {
    if (!cosine_) return model_.embedding(partition, outputs);
    const View<const float> vectors = outputs.columns({0, cosine_->shape.width});
    return {*cosine_, partition, vectors, vectors};
  }

  void ask_about_known_nodes() {
    const Nodes& nodes = model_.nodes;
    const View<const float> vectors = embedding(nodes.partition, model_.outputs).source;
    if (request_.ids || relation_) {
      anchors_.nodes = request_.ids ? require_on_side(served_, *request_.ids, side_, served_.name())
                                    : rows_of_tails(model_, inverse(*relation_));
      for (Node& node : anchors_.nodes) node += request_.ids ? 0 : nodes.owned().begin;
      fetched_ = fetch_rows(comm_, nodes.partition, vectors, anchors_.nodes);
      search_.queries = fetched_;
    } else {
      for (const Node row : owned_rows(nodes, nodes_on(nodes, side_)))
        anchors_.nodes.push_back(nodes.owned().begin + row);
      search_.queries = vectors.slice((nodes.owned() & nodes_on(nodes, side_)) - nodes.owned().begin);
    }
    ids_ = fetch_ids(comm_, nodes, anchors_.nodes);

    std::vector<const SparseRows*> edges;
    if (request_.exclude_known)
      edges = {&served_.graph().dataset.links(), &served_.graph().held.valid, &served_.graph().held.test};
    ListedEdges listed;
    if (is_given(request_.exclude)) edges.push_back(&(listed = read_edges(comm_, request_.exclude, model_)).edges);
    search_.excluded = fetch_excluded(comm_, nodes, anchors_.nodes, edges, relation_);
  }

  void ask_about_new_nodes() {
    NewNodes found = read_new_nodes(served_, request_.new_nodes);
    if (request_.ids && !has_ids(found)) fail("the new nodes have no ids to choose from");
    found = request_.ids
                ? chosen(comm_, found, to_strings(*request_.ids), name_of(request_.new_nodes.features, "the new nodes"))
                : in_given_order(comm_, request_.new_nodes, std::move(found));
    if (found.are_targets) side_ = io::GraphSide::kTarget;
    ids_ = std::move(found.nodes.ids);
    fetched_ = std::move(found.outputs);
    search_.queries = embedding(model_.nodes.partition, fetched_).source;
    search_.excluded.offsets.assign(fetched_.rows + 1, 0);
    if (request_.exclude_known) {
      search_.excluded = found.links;
      search_.excluded.keep_entries([&](Index entry) { return found.links.values[entry] != 0; });
    }
    anchors_.edges = std::move(found.links);
    anchors_.features = std::move(found.features);
  }

  /// This rank's rows of the run's nodes and of the `fresh` ones. A fresh node replaces the run's of the same id.
  std::pair<Buffer<Node>, Buffer<Node>> candidate_rows(const Nodes* fresh) const {
    const Nodes& nodes = model_.nodes;
    const io::GraphSide side = side_of_answers();
    Buffer<Node> old_rows = relation_ ? rows_of_tails(model_, *relation_) : owned_rows(nodes, nodes_on(nodes, side));
    Buffer<Node> fresh_rows = fresh != nullptr ? owned_rows(*fresh, {0, fresh->total()}) : Buffer<Node>();
    if (fresh != nullptr) {
      NodeSet replaced(comm_, nodes);
      replaced.add(io::locate(comm_, nodes, fresh->ids, side));
      std::erase_if(old_rows, replaced);
    }
    if (!is_given(request_.candidates)) return {std::move(old_rows), std::move(fresh_rows)};

    const std::string origin = name_of(request_.candidates, "the candidates");
    NodeSet old_listed(comm_, nodes);
    NodeSet fresh_listed(comm_, fresh != nullptr ? *fresh : nodes);
    read_ids(comm_, request_.candidates, served_.lists, [&](const Strings& ids) {
      const Buffer<Node> found = fresh != nullptr ? io::locate(comm_, *fresh, ids) : Buffer<Node>();
      fresh_listed.add(found);
      Strings others;
      for (Index i = 0; i < ids.size(); ++i) {
        if (found.empty() || found[i] == io::kUnknownNode) others.push_back(ids[i]);
      }
      old_listed.add(require_on_side(served_, borrowed(others), side, origin));
    });
    std::erase_if(old_rows, std::not_fn(std::cref(old_listed)));
    std::erase_if(fresh_rows, std::not_fn(std::cref(fresh_listed)));
    if (!comm_.any(!old_rows.empty() || !fresh_rows.empty())) fail("{} lists no candidates", origin);
    return {std::move(old_rows), std::move(fresh_rows)};
  }

  /// No query is offered the new node of its own id.
  NeighborLists search_new(const NewNodes& fresh, Buffer<Node> rows) const {
    Search search{search_.queries, {}, std::move(rows)};
    const bool may_be_itself = !model_.nodes.bipartite() || request_.similar;
    for (const Node self : io::locate(comm_, fresh.nodes, ids_)) {
      if (may_be_itself && self != io::kUnknownNode) search.excluded.add(self);
      search.excluded.end_row();
    }
    search.excluded.offsets.resize(search.queries.rows + 1, 0);
    NeighborLists all;
    scan(fresh.nodes, fresh.outputs, search, [&](Range some, const NeighborLists& lists) {
      for (Index row = 0; row < some.size(); ++row) all.offsets.push_back(all.ids.size() + lists.offsets[row + 1]);
      for (Index entry = 0; entry < lists.ids.size(); ++entry) all.ids.push_back(lists.ids[entry]);
      std::ranges::copy(lists.scores, std::back_inserter(all.scores));
    });
    return all;
  }

  void scan(const Nodes& nodes, View<const float> outputs, Search& search,
            const std::function<void(Range, NeighborLists)>& found) const {
    search.k = request_.k;
    const TopKSink name = [&](Range some, const SparseRows& best) {
      found(some, {best.offsets, fetch_ids(comm_, nodes, best.columns), best.values});
      stop_if_asked(comm_);
    };
    is_ranked() ? served_.ranking().search(anchors_, search, name)
                : top_k(comm_, embedding(nodes.partition, outputs), search, name);
  }

  const ServedModel& served_;
  const Comm& comm_;
  const Model& model_;
  const NeighborsRequest& request_;
  io::GraphSide side_{};  ///< of the queries
  std::optional<Relation> relation_;
  std::unique_ptr<Similarity> cosine_;

  // This rank's queries.
  Anchors anchors_;
  Strings ids_;            ///< none for rows of features that have none
  Matrix<float> fetched_;  ///< holds their vectors, unless the model does
  Matrix<float> moved_;    ///< by the relation
  Search search_;
};

}  // namespace

void neighbors(const ServedModel& served, const NeighborsRequest& request,
               const std::function<void(const NeighborsResult&)>& sink) {
  Neighbors(served, request).answer(sink);
}

}  // namespace krein::query
