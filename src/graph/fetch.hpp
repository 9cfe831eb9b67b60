#pragma once

#include <tuple>

#include "comm/route.hpp"
#include "core/parallel.hpp"
#include "graph/dataset.hpp"

// Rows of any nodes, from their owners. `own` always has those of this rank's nodes, and every call is collective.
namespace krein {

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
    parallel_for(served.rows, [&](Index i, int /*thread*/) { copy_row(own.row(asked_[i]), served.row(i).data()); });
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

// These answer in the order of the nodes.

inline Matrix<float> fetch_rows(const Comm& comm, const Partition& partition, View<const float> own,
                                std::span<const Node> nodes) {
  Fetch fetch(comm, partition, nodes);
  Matrix<float> arrivals;
  arrivals.resize(fetch.size(), own.cols);
  fetch.rows<float>(own, arrivals);
  if (comm.is_alone()) return arrivals;
  Matrix<float> rows;
  rows.resize(arrivals.rows, own.cols);
  for (Index i = 0; i < rows.rows; ++i) copy_row(arrivals.row(fetch.place(i)), rows.row(i).data());
  return rows;
}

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
