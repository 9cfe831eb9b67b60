#pragma once

#include <doctest/doctest.h>
#include <hwy/targets.h>

#include <cmath>

#include "support/graphs.hpp"

namespace krein::test {

/// Calls `check(width)` under each instruction set of this processor, for widths on both sides of every vector size.
template <class Check>
void on_every_target(const Check& check) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    for (const Index width : {1, 3, 4, 8, 15, 16, 17, 64, 100, 129, 277}) {
      INFO(std::string(hwy::TargetName(target)), ", width ", width);
      check(width);
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

inline bool near(double value, double wanted, double tolerance = 1e-5) {
  return std::abs(value - wanted) <= tolerance * (1 + std::abs(wanted));
}

/// Whether `element(row, column)` is what the matrix holds.
template <class T, class Element>
bool has_elements(const View<T>& matrix, const Element& element, double tolerance = 1e-5) {
  for (Index i = 0; i < matrix.rows; ++i) {
    for (Index j = 0; j < matrix.cols; ++j) {
      using Number = std::conditional_t<std::is_same_v<T, double>, double, float>;
      if (!near(static_cast<Number>(matrix(i, j)), element(i, j), tolerance)) return false;
    }
  }
  return true;
}

}  // namespace krein::test
