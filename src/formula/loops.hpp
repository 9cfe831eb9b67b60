#pragma once

#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include "core/portable.hpp"
#include "core/types.hpp"

// A formula is scalar code that leaves its loops to a policy, `loops`, so that one text serves every back end:
//
//     loops.each(count, [=](Index k) { ... });
//     loops.sum(count, [=](Index k) { return term; });
//     loops.sums(count, [=](Index k) { return Two<float>{term, other_term}; });
//     loops.max(count, [=](Index k) { return value; });
//
// Calls of a body must not depend on one another. The processor's policy (kernel/vectorized.hpp) runs them in the lanes
// of a vector, for which a body must index its arrays by k alone, and call only what can be inlined.
namespace krein::formula {

template <class T>
struct Two {
  T first;
  T second;
};

/// One element after another: the policy of a GPU's thread.
struct PlainLoops {
  template <class Body>
  KREIN_PORTABLE static void each(Index count, const Body& body) {
    for (Index k = 0; k < count; ++k) body(k);
  }

  template <class Body>
  KREIN_PORTABLE static auto sum(Index count, const Body& body) {
    decltype(body(0)) total = 0;
    for (Index k = 0; k < count; ++k) total += body(k);
    return total;
  }

  template <class Body>
  KREIN_PORTABLE static auto sums(Index count, const Body& body) {
    decltype(body(0)) totals{0, 0};
    for (Index k = 0; k < count; ++k) {
      const auto terms = body(k);
      totals = {totals.first + terms.first, totals.second + terms.second};
    }
    return totals;
  }

  template <class Body>
  KREIN_PORTABLE static float max(Index count, const Body& body) {
    float most = -INFINITY;
    for (Index k = 0; k < count; ++k) {
      const float value = body(k);
      most = value > most ? value : most;
    }
    return most;
  }
};

template <class Loops>
KREIN_PORTABLE float dot(Loops loops, Index count, const float* x, const float* y) {
  return loops.sum(count, [=](Index k) { return x[k] * y[k]; });
}

/// The members of a family of formulas, each with a `kName`.
template <class... Formulas>
struct List {
  static std::vector<std::string> names() { return {Formulas::kName...}; }

  /// Calls `visit(Formula())` for the one with this name, and says whether there is one.
  template <class Visit>
  static bool with(std::string_view name, const Visit& visit) {
    return ((name == Formulas::kName && (visit(Formulas()), true)) || ...);
  }
};

}  // namespace krein::formula
