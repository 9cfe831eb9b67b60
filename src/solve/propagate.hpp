#pragma once

#include "graph/dataset.hpp"

namespace krein::solve {

struct PropagationSpec {
  bool spreads = false;
  float alpha = 0;
  double tolerance = 0;
  Index iterations = 0;
};

/// For each of this rank's nodes a score for each class, from the labels of the training nodes. A row sums to 1, or is
/// all zero if no label reaches it. Collective.
///
/// `propagation` holds labelled nodes fixed and makes every other the weighted mean of its neighbours (Zhu, Ghahramani
/// and Lafferty 2003). `spreading` solves F = alpha D^-1/2 A D^-1/2 F + (1 - alpha) Y (Zhou et al. 2004).
Matrix<float> propagate(const Comm& comm, const PropagationSpec& spec, const Dataset& dataset);

}  // namespace krein::solve
