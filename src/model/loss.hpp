#pragma once

#include <string>
#include <vector>

#include "core/matrix.hpp"
#include "sample/batch.hpp"

namespace krein {

/// A number for each pair of a block: its score, or the gradient of the loss with respect to that.
struct PairValues {
  std::span<float> observed;  ///< in the order of `Block::observed`
  View<float> negatives;      ///< anchors by negatives
};

struct LossSpec {
  std::string name;
  float negative_weight = 1;
  float scale = 1;  ///< of the scores
};

/// A negative log-likelihood. It sees scores and nothing of where they came from.
struct Loss {
  std::string_view name;

  /// The score at which a negative adds nothing, which excluded ones are given.
  float neutral_score;

  /// Returns the block's weighted loss and sets `gradient`; it may overwrite `scores`. All of an anchor's negatives
  /// together weigh `negative_weight` times as much as its observed pairs.
  double (*evaluate)(const Block& block, float negative_weight, PairValues scores, PairValues gradient);
};

std::vector<std::string> loss_names();
const Loss& find_loss(std::string_view name);

}  // namespace krein
