#pragma once

#include "core/footprint.hpp"
#include "graph/predictions.hpp"
#include "io/hdf5.hpp"
#include "model/similarity.hpp"
#include "optim/parameter.hpp"

namespace krein {

/// A linear map from a node's source vector to its labels: a softmax, or a sigmoid for each class where nodes have
/// several.
struct Classifier {
  std::vector<std::string> classes;  ///< none unless the model is supervised
  bool multiple = false;
  Matrix<float> weights;  ///< (width + 1) by classes; the last row is the bias

  /// The classifier stays in use.
  Predictions predict(Matrix<float> vectors) const;

  /// Nothing, without classes. Collective.
  void save(io::Hdf5Writer& file) const;
  static Classifier load(const io::Hdf5Reader& file);
};

struct LabelSpec {
  double weight = 0;  ///< of the sum over a step's labelled nodes, if they were one; 0 without supervision
  Index batch = 0;    ///< the most labelled nodes in a step
  Index seed = 0;
  Role last_role = Role::kTrain;  ///< that trains, now or once the validation nodes have rejoined
};

/// The classifier's cross-entropy on labelled training nodes, as a term of the step. No other label is read.
class LabelLoss {
 public:
  /// Collective.
  LabelLoss(const Comm& comm, const LabelSpec& spec, const Dataset& dataset, Index width);

  static void add_footprint(const LabelSpec& spec, const Dataset& dataset, Index width, Footprint& need);

  /// Lists the labelled training nodes again. Collective.
  void roles_changed();

  /// Those of the step's nodes that this rank owns. The step's nodes do not depend on the number of ranks.
  std::span<const Node> draw(Index step);

  /// For the vectors of the nodes last drawn: returns their weighted loss, and sets their gradients and the weights'.
  double evaluate(Rows rows, View<float> d_rows);

  Parameter& weights() { return weights_; }
  const Parameter& weights() const { return weights_; }
  Classifier classifier() const;

 private:
  Comm comm_;
  LabelSpec spec_;
  const Dataset& dataset_;
  bool multiple_;
  Parameter weights_;
  Buffer<Node> labelled_;  ///< this rank's
  Partition all_labelled_;
  Index per_step_ = 0;

  Buffer<Node> drawn_;
  Matrix<float> inputs_;  ///< their vectors and a 1, and later the gradient of those
  Matrix<float> scores_;  ///< their logits, and later the gradient of those
};

}  // namespace krein
