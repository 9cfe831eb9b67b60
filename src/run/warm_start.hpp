#pragma once

#include "optim/update.hpp"
#include "run/model.hpp"

namespace krein {

/// The model of the finished run that `warm_start.from` names, as the beginning of a new one. Every call is collective.
class WarmStart {
 public:
  /// Gives the settings the old model's shape. Fails if they ask for another.
  WarmStart(const Comm& comm, Settings& settings);

  /// The features that a network knows must be scaled as they were.
  void keep_scaling(const Features& features, Scaling& scaling) const;

  /// Overwrites first weights with old ones. A table's rows are matched by id; those of new nodes stay as they are.
  void fill(const Nodes& nodes, const Scaling& scaling, const Tensors& tensors) const;

 private:
  void fill_table(const Nodes& nodes, View<float> table, View<float> memory) const;

  Comm comm_;
  WarmStartSettings settings_;
  Model old_;
};

}  // namespace krein
