#pragma once

#include <bit>

#include "core/buffer.hpp"
#include "core/types.hpp"

namespace krein {

/// Groups the members 0, 1, 2... by a key: which slots of a batch hold the same node. Groups are numbered in order of
/// appearance. It is emptied and filled on every step, so it is a flat hash table that keeps its memory.
class Groups {
 public:
  static constexpr std::int32_t kNone = -1;

  /// Empties it, for at most this many members.
  void reset(Index members) {
    const auto cells = std::bit_ceil(static_cast<std::uint64_t>(4 * members) | 16U);
    shift_ = 64 - std::countr_zero(cells);
    cells_.assign(cells, kNone);
    groups_.clear();
    earlier_.resize(members);
  }

  /// Returns the member's group.
  Index add(Node key, Index member) {
    std::int32_t& group = cells_[cell_of(key)];
    if (group == kNone) {
      group = static_cast<std::int32_t>(groups_.size());
      groups_.push_back({key, kNone});
    }
    earlier_[member] = std::exchange(groups_[group].last, static_cast<std::int32_t>(member));
    return group;
  }

  /// The key's group, or kNone.
  Index find(Node key) const { return cells_[cell_of(key)]; }

  Index size() const { return std::ssize(groups_); }
  Node key(Index group) const { return groups_[group].key; }
  Index last_member(Index group) const { return groups_[group].last; }

  template <class Visit>
  void each_member(Index group, const Visit& visit) const {
    for (std::int32_t member = groups_[group].last; member != kNone; member = earlier_[member]) visit(Index{member});
  }

 private:
  struct Group {
    Node key;
    std::int32_t last;
  };

  size_t cell_of(Node key) const {
    size_t cell = (key * 0x9E3779B97F4A7C15ULL) >> shift_;
    while (cells_[cell] != kNone && groups_[cells_[cell]].key != key) cell = (cell + 1) & (cells_.size() - 1);
    return cell;
  }

  Buffer<std::int32_t> cells_;
  Buffer<Group> groups_;
  Buffer<std::int32_t> earlier_;
  unsigned shift_ = 0;
};

}  // namespace krein
