#pragma once

#include <span>

#include "core/buffer.hpp"
#include "core/types.hpp"

namespace krein {

/// A Huffman tree over n leaves, for hierarchical softmax (Morin and Bengio 2005). Its n - 1 forks are numbered from 0.
class HuffmanTree {
 public:
  explicit HuffmanTree(std::span<const Index> counts);

  /// Calls `visit(fork, turn)` for each fork between the leaf and the root, where `turn` is 0 or 1.
  template <class Visit>
  void each_fork(Node leaf, const Visit& visit) const {
    for (Index at = leaf; at < std::ssize(links_); at = leaves_ + (links_[at] / 2))
      visit(links_[at] / 2, links_[at] % 2);
  }

 private:
  Index leaves_;
  Buffer<Node> links_;  ///< for each leaf, then each fork but the root: 2 * the fork above it + the turn
};

}  // namespace krein
