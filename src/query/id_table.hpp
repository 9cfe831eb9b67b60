#pragma once

#include <optional>

#include "graph/dataset.hpp"
#include "krein/input.hpp"

namespace krein::query {

/// A hash table of some nodes' ids, for long lists on one rank alone: a look-up misses the cache once, and a binary
/// search a dozen times.
class IdTable {
 public:
  IdTable(const Strings& ids, Range nodes);

  /// Nothing unless each is here.
  std::optional<Buffer<Node>> find(const Ids& asked) const;

 private:
  struct Slot {
    std::int64_t key = 0;  ///< a plain integer itself, and for any other id a negative hash
    Node node = kEmpty;
  };
  static constexpr Node kEmpty = std::numeric_limits<Node>::max();

  size_t place_of(std::int64_t key) const;
  Node find(std::int64_t key, std::string_view text) const;

  const Strings& ids_;
  Buffer<Slot> slots_;
};

}  // namespace krein::query
