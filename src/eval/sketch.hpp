#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "eval/top_k.hpp"

namespace krein {

/// The right lifts of a finished model, rounded to bytes. A search for a few queries is bound by memory, and this reads
/// a quarter as much. With key k = s b + r for a scale s and bytes b,
///
///     |q . k - s q . b|  <=  |q| (|r| + e |k|)
///
/// where e covers the rounding of both sums. A candidate whose upper bound is under k others' lower bounds cannot be
/// among the best k, so what remains gives the exact answer. Several threads may ask at once.
class Sketch {
 public:
  /// The candidates that may be among the best of some query, ascending; or nothing if the whole search is quicker. The
  /// sketch is made at the second search that it would serve, since making it takes longer than one. For one rank
  /// alone.
  std::optional<Buffer<Node>> narrow(const Embedding& embedding, const Search& search);

 private:
  struct Key {
    float scale;
    float slack;  ///< |r| + e |k|
  };

  void make(const Lift<float>& lift, View<const float> rows);
  void add_survivors(std::span<const float> query, std::span<const Node> excluded, const Search& search,
                     Buffer<Node>& kept) const;

  std::atomic<bool> was_wanted_ = false;
  std::once_flag made_;
  Matrix<std::int8_t> bytes_;
  Buffer<Key> keys_;
};

}  // namespace krein
