#pragma once

#include <tuple>

#include "comm/route.hpp"
#include "core/parallel.hpp"
#include "graph/dataset.hpp"
#include "kernel/vector.hpp"

// Rows of any nodes, from their owners. `own` always has those of this rank's nodes, and every call is collective.
namespace krein {

/// Copies `source_of(i)` to row i, on all threads. The sources are scattered, so each is asked for some rows ahead.
template <class T, class SourceOf>
void gather_rows(const SourceOf& source_of, View<T> rows) {
  constexpr Index kAhead = 8;
  parallel_ranges(rows.rows, [&](Range some, int /*thread*/) {
    for (Index i = some.begin; i < some.end; ++i) {
      if constexpr (std::is_same_v<T, float>)
        kernel::prefetch(source_of(std::min(i + kAhead, some.end - 1)), rows.cols);
      std::copy_n(source_of(i), rows.cols, rows.row(i).data());
    }
  });
}

/// One list of wanted nodes, for which rows of any kind can then be fetched. It keeps its memory between lists.
class Fetch {
 public:
  Fetch(const Comm& comm, Partition partition) : partition_(std::move(partition)), route_(comm) {}
  Fetch(const Comm& comm, Partition partition, std::span<const Node> nodes) : Fetch(comm, std::move(partition)) {
    want(std::ssize(nodes), [&](Index i) { return nodes[i]; });
  }

  template <class NodeOf>
  void want(Index count, const NodeOf& node_of) {
    route_.plan(count, [&](Index i) { return partition_.owner(node_of(i)); });
    route_.send(node_of, asked_);
    for (Node& node : asked_) node -= partition_.owned().begin;
  }

  Index size() const { return route_.sent(); }

  /// Where the row of the i-th wanted node arrives. That is i if the nodes ascend.
  Index place(Index i) const { return route_.place(i); }

  template <class T>
  void rows(View<const T> own, View<T> arrivals) {
    const bool travels = !route_.comm().is_alone();
    served_bytes_.resize(travels ? asked_.size() * own.cols * sizeof(T) : 0);
    const View<T> served =
        travels ? View<T>(reinterpret_cast<T*>(served_bytes_.data()), std::ssize(asked_), own.cols) : arrivals;
    gather_rows([&](Index i) { return own.row(asked_[i]).data(); }, served);
    if (travels) route_.reply_rows<T>(served, arrivals);
  }

  /// For `SparseRows` and `Strings`.
  template <class Ragged>
  void ragged(const Ragged& own, Ragged& arrivals) {
    Ragged& served = route_.comm().is_alone() ? arrivals : std::get<Ragged>(served_ragged_);
    served.clear();
    for (const Node row : asked_) served.append_row_of(own, row);
    if (&served != &arrivals) route_.reply_rows(served, arrivals);
  }

 private:
  Partition partition_;
  Route route_;
  Buffer<Node> asked_;  ///< the rows of ours that any rank wants
  Buffer<std::byte> served_bytes_;
  std::tuple<SparseRows, Strings> served_ragged_;
};

/// Finds this rank's rows where they lie, and fetches copies of the others. It keeps its memory between lists.
class RowFinder {
 public:
  RowFinder(const Comm& comm, const Partition& partition)
      : comm_(comm), owned_(partition.owned()), fetch_(comm, partition) {}

  /// The pieces that all ranks should cut their lists into, so that the copies stay in the cache.
  Index rounds(Index rows, Index width) const { return comm_.max(divide_up(rows * width, Index{1} << 18U)); }

  /// In the order of the nodes, and valid until the next call.
  std::span<const float* const> find(View<const float> own, std::span<const Node> nodes);

 private:
  Comm comm_;
  Range owned_;
  Fetch fetch_;
  Buffer<const float*> rows_;
  Buffer<Index> others_;  ///< the places in the list of other ranks' nodes
  Matrix<float> copies_;
};

// These answer in the order of the nodes.

Matrix<float> fetch_rows(const Comm& comm, const Partition& partition, View<const float> own,
                         std::span<const Node> nodes);

template <class Ragged>
Ragged fetch_ragged(const Comm& comm, const Partition& partition, const Ragged& own, std::span<const Node> nodes) {
  Fetch fetch(comm, partition, nodes);
  Ragged arrivals;
  fetch.ragged(own, arrivals);
  if (comm.is_alone()) return arrivals;
  Ragged rows;
  for (Index i = 0; i < fetch.size(); ++i) rows.append_row_of(arrivals, fetch.place(i));
  return rows;
}

inline Features fetch_features(const Comm& comm, const Partition& partition, const Features& own,
                               std::span<const Node> nodes) {
  if (own.is_sparse) return {own.dim, true, {}, fetch_ragged(comm, partition, own.sparse, nodes)};
  return {own.dim, false, fetch_rows(comm, partition, own.dense, nodes)};
}

template <class T>
Buffer<T> fetch_values(const Comm& comm, const Partition& partition, const Buffer<T>& own,
                       std::span<const Node> nodes) {
  return ask(
      comm, nodes, [&](Node node) { return partition.owner(node); },
      [&, first = partition.owned().begin](Node node) { return own[node - first]; });
}

}  // namespace krein
