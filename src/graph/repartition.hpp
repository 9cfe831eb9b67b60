#pragma once

#include "comm/route.hpp"
#include "graph/dataset.hpp"

namespace krein {

/// The partition in which ranks have equal shares of the edges and nodes together. Edges are a rank's share of the
/// samples and nodes its share of the memory, so the two get an equal say. `offsets` are those of this rank's rows.
Partition balanced_partition(const Comm& comm, const Partition& current, std::span<const Index> offsets);

/// Hands rows to their owners in another partition of the same nodes. All calls are collective.
class Repartition {
 public:
  Repartition(const Comm& comm, const Partition& from, Partition to);

  void apply(Dataset& dataset) const;

  /// For `SparseRows` and `Strings`.
  template <class Rows>
  void apply_ragged(Rows& rows) const {
    if (unchanged_) return;
    Rows moved;
    route_.send_rows(rows, moved);
    rows = std::move(moved);
  }

  /// For rows that are absent on all ranks or on none.
  void apply_if_any(SparseRows& rows) const {
    if (route_.comm().any(rows.rows() > 0)) apply_ragged(rows);
  }

  template <class T>
  void apply(Matrix<T>& rows) const {
    if (unchanged_) return;
    Matrix<T> moved;
    moved.resize(route_.arrived(), rows.cols);
    route_.send_rows<T>(rows, moved);
    rows = std::move(moved);
  }

  template <class T>
  void apply(Buffer<T>& values) const {
    if (unchanged_) return;
    Buffer<T> moved(route_.arrived());
    route_.send_rows<T>(as_column(values), as_column(moved));
    values = std::move(moved);
  }

 private:
  Partition to_;
  bool unchanged_;
  Route route_;
};

}  // namespace krein
