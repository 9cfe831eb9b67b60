#pragma once

#include "graph/dataset.hpp"

// Features with other columns, or in the other storage.
namespace krein {

Index count_nonzeros(const Features& features);

/// Keeps the columns whose `moved_to` is not negative, at that place.
template <class MovedTo>
Features rearranged(const Features& from, Index dim, bool sparse, const MovedTo& moved_to) {
  Features to{dim, sparse, Matrix<float>(sparse ? 0 : from.rows(), dim), {}, from.is_missing};
  for (Index row = 0; row < from.rows(); ++row) {
    from.for_each_nonzero(row, [&](Index column, float value) {
      const Index place = moved_to(column);
      if (place >= 0 && sparse) to.sparse.add(static_cast<Node>(place), value);
      if (place >= 0 && !sparse) to.dense(row, place) = value;
    });
    if (sparse) to.sparse.end_row();
  }
  return to;
}

/// Makes the rows `dim` wide, and sparse or dense. Returns how many values it cut off that were not zero.
Index reshape(Features& features, Index dim, bool sparse);

}  // namespace krein
