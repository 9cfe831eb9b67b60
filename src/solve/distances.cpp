// The only user of Boost.Graph's searches. Each rank searches from some of the landmarks, over its host's copy of the
// whole graph, and sends every rank the part about its nodes.
#include "solve/distances.hpp"

#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/dijkstra_shortest_paths_no_color_map.hpp>
#include <boost/iterator/counting_iterator.hpp>
#include <boost/iterator/transform_iterator.hpp>
#include <boost/property_map/function_property_map.hpp>

#include <cmath>

#include "comm/stop.hpp"
#include "core/log.hpp"
#include "graph/product.hpp"
#include "graph/replica.hpp"

namespace krein::solve {
namespace {

/// An edge as Boost sees it: a place in a row.
struct Entry {
  Node source;
  Index index;

  bool operator==(const Entry&) const = default;
};

struct EntryOf {
  Node source;

  Entry operator()(Index entry) const { return {source, entry}; }
};

/// Sparse rows as an incidence graph of Boost's, without a copy.
struct BoostGraph {
  struct traversal_category : boost::incidence_graph_tag, boost::vertex_list_graph_tag {};
  using vertex_descriptor = Node;
  using edge_descriptor = Entry;
  using directed_category = boost::directed_tag;
  using edge_parallel_category = boost::disallow_parallel_edge_tag;
  using out_edge_iterator = boost::transform_iterator<EntryOf, boost::counting_iterator<Index>>;
  using degree_size_type = Index;
  using vertices_size_type = Index;

  kernel::SparseView<float> rows;

  friend Node source(Entry edge, const BoostGraph& /*graph*/) { return edge.source; }
  friend Node target(Entry edge, const BoostGraph& graph) { return graph.rows.columns[edge.index]; }
  friend Index num_vertices(const BoostGraph& graph) { return graph.rows.rows(); }
  friend Index out_degree(Node node, const BoostGraph& graph) {
    return graph.rows.offsets[node + 1] - graph.rows.offsets[node];
  }
  friend std::pair<out_edge_iterator, out_edge_iterator> out_edges(Node node, const BoostGraph& graph) {
    return {{graph.rows.offsets[node], {node}}, {graph.rows.offsets[node + 1], {node}}};
  }
};

/// A queue that knows who comes next, and fetches their rows ahead: a search of a large graph waits mostly for those.
class Frontier {
 public:
  using value_type = Node;
  using size_type = size_t;

  explicit Frontier(kernel::SparseView<float> rows) : rows_(rows) { nodes_.reserve(rows.rows()); }

  void push(Node node) { nodes_.push_back(node); }
  Node& top() { return nodes_[head_]; }
  const Node& top() const { return nodes_[head_]; }
  size_t size() const { return nodes_.size() - head_; }
  bool empty() const { return head_ == nodes_.size(); }
  void pop() {
    if (size() > 2 * kAhead) {
      __builtin_prefetch(&rows_.offsets[nodes_[head_ + (2 * kAhead)]]);
      __builtin_prefetch(rows_.columns + rows_.offsets[nodes_[head_ + kAhead]]);
    }
    ++head_;
  }

 private:
  static constexpr size_t kAhead = 6;
  kernel::SparseView<float> rows_;
  std::vector<Node> nodes_;
  size_t head_ = 0;
};

void search(const BoostGraph& graph, Node start, std::span<float> distances) {
  std::ranges::fill(distances, INFINITY);
  distances[start] = 0;
  if (graph.rows.values == nullptr) {
    const boost::typed_identity_property_map<Node> index;
    Frontier frontier(graph.rows);
    boost::breadth_first_visit(
        graph, start, frontier,
        boost::make_bfs_visitor(boost::record_distances(distances.data(), boost::on_tree_edge())),
        boost::make_two_bit_color_map(distances.size(), index));
    return;
  }
  const auto length =
      boost::make_function_property_map<Entry>([&](Entry edge) { return 1 / graph.rows.values[edge.index]; });
  boost::dijkstra_shortest_paths_no_color_map_no_init(graph, start, boost::dummy_property_map(), distances.data(),
                                                      length, boost::typed_identity_property_map<Node>(), std::less<>(),
                                                      std::plus<>(), INFINITY, 0.0F, boost::default_dijkstra_visitor());
}

}  // namespace

Matrix<float> landmark_distances(const Comm& comm, const Dataset& dataset, std::span<const Node> landmarks) {
  const Partition& partition = dataset.nodes.partition;
  const SparseRows mine = undirected_edges(comm, partition, dataset.edges, dataset.directed);
  const Replica whole(comm, partition, mine, mine.values);
  const BoostGraph graph{{whole.offsets, whole.columns.data(), whole.values.empty() ? nullptr : whole.values.data()}};

  const Index count = std::ssize(landmarks);
  const Index rows = partition.owned().size();
  const Index per_round = comm.size() * comm.max<Index>(std::max(16, thread_count()));
  Matrix<float> distances;
  distances.resize(rows, count);
  PerThread<Buffer<float>> found;
  Buffer<float> outgoing;
  Matrix<float> arrivals;
  for (Index first = 0; first < count; first += per_round) {
    stop_if_asked(comm);
    log_status(fmt::format("shortest paths: {} of {}", first, count));
    const Range round{0, std::min(per_round, count - first)};
    const Range ours = round.piece(comm.rank(), comm.size());
    const auto for_rank = [&](int rank) {
      return View<float>(outgoing.data() + (partition.of(rank).begin * ours.size()), ours.size(),
                         partition.of(rank).size());
    };
    outgoing.resize(ours.size() * partition.total());
    parallel_for(ours.size(), [&](Index i, int thread) {
      found[thread].resize(partition.total());
      search(graph, landmarks[first + ours.begin + i], found[thread]);
      for (int rank = 0; rank < comm.size(); ++rank)
        std::copy_n(found[thread].data() + partition.of(rank).begin, for_rank(rank).cols,
                    for_rank(rank).row(i).begin());
    });
    arrivals.resize(round.size(), rows);
    comm.transfer(
        [&](int to) { return std::as_bytes(for_rank(to).flat()); },
        [&](int from) { return std::as_writable_bytes(arrivals.slice(round.piece(from, comm.size())).flat()); });
    parallel_for(rows, [&](Index row, int /*thread*/) {
      for (Index i = 0; i < round.size(); ++i) distances(row, first + i) = arrivals(i, row);
    });
  }
  return distances;
}

}  // namespace krein::solve
