#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "graph/dataset.hpp"
#include "krein/input.hpp"

namespace krein::query {

/// Some nodes by their ids, for long lists: a look-up misses the cache once, and a binary search a dozen times.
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

  bool is_small(std::int64_t key) const { return key >= 0 && key < std::ssize(by_number_); }
  size_t place_of(std::int64_t key) const;
  Node find(std::int64_t key, std::string_view text) const;

  const Strings& ids_;
  Buffer<Node> by_number_;  ///< for the ids that are small integers
  Buffer<Slot> slots_;      ///< for the others
};

/// A table for each side of a model, made once enough ids have been asked about to repay it. On one rank several
/// threads may ask at once.
class IdTables {
 public:
  /// Each of several ranks needs a copy of all ids, which may take as much memory as its `vector_bytes` do.
  IdTables(Comm comm, const Nodes& nodes, double vector_bytes)
      : comm_(std::move(comm)), nodes_(nodes), vector_bytes_(vector_bytes) {}

  /// The nodes of this rank's list; or, on all ranks, nothing if there is no table or some id is not among these.
  /// Collective.
  std::optional<Buffer<Node>> find(const Ids& ids, Range among);

 private:
  struct Entry {
    Index asked = 0;  ///< the ids that the busiest rank has searched for without a table
    std::optional<IdTable> table;
  };

  const IdTable* table_for(Index count, Range among);
  const Strings* all_ids();

  Comm comm_;
  const Nodes& nodes_;
  double vector_bytes_;
  std::mutex making_;
  std::map<Index, Entry> entries_;  ///< by their first node
  Strings copied_ids_;
};

}  // namespace krein::query
