#pragma once

#include <bit>
#include <limits>
#include <vector>

#include "rank/relation_paths.hpp"

namespace krein {

/// Numbers kinds of path from 1, each as a shorter kind and one more relation.
class PathKinds {
 public:
  static constexpr Index kMost = Index{1} << 18U;

  explicit PathKinds(Index most) : most_(std::min(most, kMost)), cells_(std::bit_ceil<size_t>((2 * most_) + 1), 0) {}

  Index size() const { return std::ssize(parts_); }  ///< with the empty path
  Index shorter(Index kind) const { return parts_[kind].first; }
  Relation last(Index kind) const { return parts_[kind].second; }

  /// -1 if it has not been added.
  Index find(Index shorter, Relation last) const { return kind_in(cells_[cell_of(key_of(shorter, last))]); }
  /// As `find`, after adding it if there is room.
  Index add(Index shorter, Relation last) {
    Index& cell = cells_[cell_of(key_of(shorter, last))];
    if (cell == 0 && size() <= most_) {
      cell = (key_of(shorter, last) * kPerKey) + size();
      parts_.emplace_back(shorter, last);
    }
    return kind_in(cell);
  }

 private:
  // A cell of the hash table has the key with its kind, so that a search costs one miss of the cache.
  static constexpr Index kPerKey = 2 * kMost;
  static_assert(kPerKey * 2 * kMaxRelations <= std::numeric_limits<Index>::max() / kPerKey);

  static Index key_of(Index shorter, Relation last) { return (shorter * 2 * kMaxRelations) + last; }
  static Index kind_in(Index cell) { return cell == 0 ? -1 : cell % kPerKey; }
  size_t cell_of(Index key) const {
    // A node's relations are tried one after another, so each eight of those share a line of the cache.
    const size_t hash = mix(key / 8);
    size_t cell = ((hash & ~7ULL) | ((hash + key) & 7U)) & (cells_.size() - 1);
    while (cells_[cell] != 0 && cells_[cell] / kPerKey != key) cell = (cell + 9) & (cells_.size() - 1);
    return cell;
  }

  Index most_;
  Buffer<Index> cells_;
  std::vector<std::pair<Index, Relation>> parts_{{0, 0}};
};

/// The kinds of path that tend to lead from a head of one relation to its tails, such as born-in then part-of for
/// nationality. These are the path features of Lao and Cohen (2010), and the closed rules of AnyBURL (Meilicke et al.
/// 2019). They are a function of the graph, so a run does not store them.
class Rules {
 public:
  struct Rule {
    float confidence = 0;  ///< the share of such paths from the relation's heads that end at a tail
    float success = 0;     ///< the chance that a walker along this kind does
    bool goes_on = false;  ///< whether it begins a longer rule
  };

  Rules(const TripleGraph& graph, Relation relation);

  /// As `PathSpreader` asks.
  PathSpreader::Extension extend(Index kind, Relation relation) const {
    const Index found = kinds_.find(kind, relation);
    return {found, found > 0 && rules_[found].goes_on};
  }

  const Rule& operator[](Index kind) const { return rules_[kind]; }

 private:
  PathKinds kinds_{0};
  std::vector<Rule> rules_;
};

}  // namespace krein
