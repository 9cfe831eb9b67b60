#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "core/groups.hpp"

namespace krein {

/// Finds which of a group's negatives are in an anchor's row of neighbours. With edges drawn by degree most anchors are
/// hubs, and this is then the larger part of sampling.
class NegativeSet {
 public:
  void assign(std::span<const Node> negatives);

  /// Appends `base + s` for each negative s that is in the ascending row.
  void match(std::span<const Node> row, Index base, Buffer<Index>& found);

 private:
  void scan(std::span<const Node> row, Index base, Buffer<Index>& found) const;
  void search(std::span<const Node> row, Index base, Buffer<Index>& found);

  static constexpr Node kFilterCells = 1U << 14U;

  std::span<const Node> negatives_;
  /// By a node's low bits; it turns nearly all neighbours away. Bytes take a quarter of the instructions that bits do.
  std::array<std::uint8_t, kFilterCells> filter_{};
  Groups positions_;
  Buffer<const Node*> probes_;
};

}  // namespace krein
