#pragma once

#include "graph/dataset.hpp"

namespace krein {

/// The ages up to which edges are held out. A negative one holds out nothing.
struct TimeCuts {
  float test = -1;
  float valid = -1;  ///< at least `test`

  Role role_of(float age) const { return age <= test ? Role::kTest : (age <= valid ? Role::kValid : Role::kTrain); }
};

/// Cuts between distinct ages, each as near to its share as they allow. A part whose share is above 0 gets at least
/// one age, and so does the training. Collective.
TimeCuts cut_by_age(const Comm& comm, std::span<const float> ages, double valid, double test);

/// The ages of `edges`, looked up in the dataset's; 0 for an edge that it lacks. One that recurs within `hidden` of the
/// latest time has the age of its first time, since its recurrence is not known yet.
SparseRows ages_of(const SparseRows& edges, const Dataset& dataset, float hidden);

}  // namespace krein
