#include "graph/placement.hpp"

#include "graph/communities.hpp"
#include "graph/fetch.hpp"
#include "graph/repartition.hpp"

namespace krein {
namespace {

/// Tables and edges move in so many pieces, which bounds the copies on the way.
constexpr Index kPieces = 8;

constexpr Index kSampledEdges = Index{1} << 16U;

/// Sends `value(row)` to the row of `to` that `numbers[row]` names.
template <class Value>
Buffer<Node> send_to_places(const Comm& comm, const Partition& to, const Buffer<Node>& numbers, const Value& value) {
  struct Item {
    Node number;
    Node value;
  };
  Buffer<Item> items(numbers.size());
  for (Index row = 0; row < std::ssize(items); ++row) items[row] = {numbers[row], static_cast<Node>(value(row))};
  Buffer<Node> values(to.owned().size());
  for (const Item item : scatter(comm, items, [&](Item sent) { return to.owner(sent.number); }))
    values[item.number - to.owned().begin] = item.value;
  return values;
}

void append_sorted(const SparseRows& rows, SparseRows& out) {
  Buffer<Index> entries(rows.entries());
  std::iota(entries.begin(), entries.end(), 0);
  parallel_for(rows.rows(), [&](Index row, int /*thread*/) {
    std::ranges::sort(std::span(entries).subspan(rows.offsets[row], rows.degree(row)), {},
                      [&](Index entry) { return rows.columns[entry]; });
  });
  for (Index row = 0; row < rows.rows(); ++row) {
    for (Index at = rows.offsets[row]; at < rows.offsets[row + 1]; ++at) out.add_entry_of(rows, entries[at]);
    out.end_row();
  }
}

}  // namespace

Placement::Placement(const Comm& comm, const Dataset& dataset)
    : comm_(comm), home_(dataset.nodes.partition), numbers_(order_by_community(comm, home_, dataset.edges)) {
  const Buffer<Node> degrees =
      send_to_places(comm, home_, numbers_, [&](Index row) { return dataset.edges.degree(row); });
  Buffer<Index> offsets(degrees.size() + 1, 0);
  std::inclusive_scan(degrees.begin(), degrees.end(), offsets.begin() + 1, std::plus(), Index{0});
  partition_ = balanced_partition(comm, home_, offsets);
  origins_ = send_to_places(comm, partition_, numbers_, [&](Index row) { return home_.owned().begin + row; });
  measure_cuts(dataset.edges);
}

void Placement::measure_cuts(const SparseRows& edges) {
  const Index stride = divide_up(comm_.sum(edges.entries()) + 1, kSampledEdges);
  Buffer<Node> sources;
  Buffer<Node> targets;
  for (Index entry = 0, row = 0; entry < edges.entries(); entry += stride) {
    while (entry >= edges.offsets[row + 1]) ++row;
    sources.push_back(numbers_[row]);
    targets.push_back(edges.columns[entry]);
  }
  const Buffer<Node> placed = fetch_values(comm_, home_, numbers_, targets);
  for (size_t i = 0; i < targets.size(); ++i) {
    cut_at_home_ += home_.owned().contains(targets[i]) ? 0 : 1;
    cut_ += partition_.owner(sources[i]) == partition_.owner(placed[i]) ? 0 : 1;
  }
  const auto sampled = static_cast<double>(comm_.sum(std::ssize(targets)));
  for (double* cut : {&cut_, &cut_at_home_}) *cut = comm_.sum(*cut) / sampled;
}

Dataset Placement::renumbered(const Dataset& dataset) const {
  Dataset placed{.nodes = {partition_},
                 .directed = dataset.directed,
                 .weighted = dataset.weighted,
                 .roles = fetch_values(comm_, home_, dataset.roles, origins_),
                 .timed = dataset.timed};
  for (Index piece = 0; piece < kPieces; ++piece) {
    const Range some = Range{0, std::ssize(origins_)}.piece(piece, kPieces);
    SparseRows rows = fetch_ragged(comm_, home_, dataset.edges, std::span(origins_).subspan(some.begin, some.size()));
    rows.columns = fetch_values(comm_, home_, numbers_, rows.columns);
    append_sorted(rows, placed.edges);
    if (!dataset.timed) continue;
    rows.values = fetch_ragged(comm_, home_, dataset.ages, std::span(origins_).subspan(some.begin, some.size())).values;
    append_sorted(rows, placed.ages);
  }
  return placed;
}

void Placement::move(const Partition& from, std::span<const Node> wanted, Matrix<float>& rows) const {
  Fetch fetch(comm_, from, wanted);
  rows.resize(std::max(rows.rows, fetch.size()), rows.cols);
  Matrix<float> arrivals;
  const Index width = divide_up(rows.cols, kPieces);
  for (Index first = 0; first < rows.cols; first += width) {
    const View<float> strip = rows.columns(Range{0, rows.cols} & Range{first, first + width});
    arrivals.resize(fetch.size(), strip.cols);
    fetch.rows<float>(strip, arrivals);
    parallel_for(arrivals.rows, [&](Index i, int /*thread*/) { copy_row(arrivals.row(fetch.place(i)), &strip(i, 0)); });
  }
  rows.resize(fetch.size(), rows.cols);
}

}  // namespace krein
