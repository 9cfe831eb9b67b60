#pragma once

#include "core/matrix.hpp"
#include "core/parallel.hpp"
#include "core/sparse.hpp"
#include "kernel/neural.hpp"

namespace krein {

/// Sparse features as a first layer sees them in one pass: after dropout, and with the constant as the last input.
class SparseInput {
 public:
  /// Takes `range` of the features, for a layer of so many `inputs`, and pads them with empty rows up to `rows`.
  void take(const SparseRows& features, Range range, Index rows, Index inputs, kernel::Dropout dropout);

  const SparseRows& by_row() const { return by_row_; }

  /// A row for each of the `touched` inputs, which include all that these rows have, and a column for each of a `band`
  /// of the rows.
  const SparseRows& transpose(std::span<const Node> touched, Range band);

 private:
  SparseRows by_row_;
  SparseRows by_input_;
  Buffer<Node> places_;   ///< of each input among the touched
  Matrix<Node> cursors_;  ///< threads by touched inputs
};

}  // namespace krein
