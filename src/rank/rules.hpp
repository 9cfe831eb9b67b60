#pragma once

#include <vector>

#include "core/groups.hpp"
#include "rank/relation_paths.hpp"

namespace krein {

/// Numbers kinds of path from 1, each as a shorter kind and one more relation.
class PathKinds {
 public:
  explicit PathKinds(Index most) : most_(most) { hashes_.reset(most); }

  Index size() const { return std::ssize(parts_); }  ///< with the empty path
  Index shorter(Index kind) const { return parts_[kind].first; }
  Relation last(Index kind) const { return parts_[kind].second; }

  /// -1 if it has not been added.
  Index find(Index shorter, Relation last) const {
    const Index kind = 1 + hashes_.find(hash(shorter, last));
    return kind > 0 && parts_[kind] == std::pair(shorter, last) ? kind : -1;
  }

  /// As `find`, after adding it if there is room. Of the rare two with one hash, only the first is added.
  Index add(Index shorter, Relation last) {
    if (size() <= most_ && hashes_.find(hash(shorter, last)) == Groups::kNone) {
      hashes_.add(hash(shorter, last), size() - 1);
      parts_.emplace_back(shorter, last);
    }
    return find(shorter, last);
  }

 private:
  static Node hash(Index shorter, Relation last) {
    return static_cast<Node>(mix((shorter * 2 * kMaxRelations) + last));
  }

  Index most_;
  Groups hashes_;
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
