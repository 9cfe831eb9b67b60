#include "sample/huffman.hpp"

#include <functional>
#include <queue>

namespace krein {

HuffmanTree::HuffmanTree(std::span<const Index> counts) : leaves_(std::ssize(counts)), links_((2 * leaves_) - 2) {
  using Subtree = std::pair<Index, Index>;  // its count, its top
  std::priority_queue<Subtree, std::vector<Subtree>, std::greater<>> rarest;
  for (Index leaf = 0; leaf < leaves_; ++leaf) rarest.emplace(counts[leaf], leaf);
  for (Index fork = 0; fork + 1 < leaves_; ++fork) {
    Index count = 0;
    for (const Index turn : {0, 1}) {
      count += rarest.top().first;
      links_[rarest.top().second] = static_cast<Node>((2 * fork) + turn);
      rarest.pop();
    }
    rarest.emplace(count, leaves_ + fork);
  }
}

}  // namespace krein
