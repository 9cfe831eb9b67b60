#pragma once

#include "graph/dataset.hpp"
#include "io/hdf5.hpp"
#include "optim/update.hpp"

namespace krein {

/// Lists of candidates among which some are true, as a ranker learns from them.
struct Examples {
  Buffer<Index> offsets = {0};  ///< of each list, among the rows of the next three
  View<const float> features;
  Buffer<std::uint8_t> is_true;
  Buffer<float> weights;  ///< how many nodes a false one stands for, or how much a true one counts

  Range range(Index list) const { return {offsets[list], offsets[list + 1]}; }
  Index lists() const { return std::ssize(offsets) - 1; }
};

/// A small network from the `PairFeature`s about a pair to its score, which is about the logarithm of the links that
/// are still to be found between the two, up to a constant. It corrects a fixed sum of the vectors' score and the
/// counts, which is a good ranking already, so a graph with few edges to learn from loses little.
class Ranker {
 public:
  /// Not fitted. `prior` has each feature's weight in the fixed sum.
  explicit Ranker(std::span<const float> prior = {});

  Index width() const { return inputs_.cols; }
  bool is_fitted() const { return width() > 0 && inputs_(kFactor, 0) != 0; }

  /// Overwrites the pair features. Not collective.
  Buffer<float> score(Features& features) const;

  /// Learns from the lists in `order`, but at first from all except the last `held` of them, whose scores at that point
  /// it returns as `score_lists` does. All ranks pass the same examples.
  Buffer<float> fit(const Examples& examples, std::span<const Index> order, Index held, Index seed);

  /// Whole on every rank.
  Tensors tensors() const;
  void copy_from(const Ranker& other) const;
  void save(io::Hdf5Writer& file) const;
  void load(const io::Hdf5Reader& file) const;

 private:
  enum InputRow : std::uint8_t { kShift, kFactor, kPrior, kInputRows };

  /// A score for each row of the examples, which is 0 outside these lists.
  Buffer<float> score_lists(const Examples& examples, std::span<const Index> lists) const;
  void fit_inputs(View<const float> features) const;
  void standardize(View<float> features) const;

  Matrix<float> inputs_;  ///< for each feature: how it is standardized, and its weight in the fixed sum
  std::vector<Matrix<float>> layers_;
};

}  // namespace krein
