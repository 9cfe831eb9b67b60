#pragma once

#include "model/similarity.hpp"

namespace krein {

/// One row on its way back through a lift.
template <class Real>
struct Pull {
  kernel::In y;
  std::span<const Real> d_lifted;
  kernel::Out d_y;       ///< to be set
  kernel::Out d_lambda;  ///< to be added to
};

/// Makes a similarity of a formula for one row:
///
///     void lift_row(Side side, kernel::In y, std::span<Real> lifted) const;
///     void pull_row(Side side, Pull<Real> row) const;
template <class Formula, class Real = float>
class ByRow : public Lift<Real> {
 public:
  using Lift<Real>::Lift;

  void lift(Side side, Rows rows, View<Real> lifted) const final {
    constexpr Index kRowsAhead = 8;
    for (Index i = 0; i < std::ssize(rows); ++i) {
      if (i + kRowsAhead < std::ssize(rows)) kernel::prefetch(rows[i + kRowsAhead], this->shape.width);
      formula().lift_row(side, whole(rows[i]), lifted.row(i));
    }
  }

  void pull_back(Side side, Rows rows, View<const Real> d_lifted, View<float> d_rows,
                 kernel::Out d_lambda) const final {
    for (Index i = 0; i < std::ssize(rows); ++i)
      formula().pull_row(side, {whole(rows[i]), d_lifted.row(i), d_rows.row(i), d_lambda});
  }

 private:
  const Formula& formula() const { return static_cast<const Formula&>(*this); }
  kernel::In whole(const float* row) const { return {row, static_cast<size_t>(this->shape.width)}; }
};

/// A term of one node alone joins the product as two last coordinates: (term, 1) on the left and (1, term) on the
/// right.
template <class Number>
Number& own_term(Side side, std::span<Number> lifted) {
  return lifted[lifted.size() - (side == Side::kLeft ? 2 : 1)];
}

inline void set_own_term(Side side, kernel::Out lifted, float term) {
  std::ranges::fill(lifted.last(2), 1.0F);
  own_term(side, lifted) = term;
}

}  // namespace krein
