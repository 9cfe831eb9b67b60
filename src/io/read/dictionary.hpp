#pragma once

#include <charconv>
#include <cstdint>
#include <span>
#include <string_view>

#include "graph/dataset.hpp"
#include "io/lookup.hpp"
#include "io/read/assembly.hpp"

namespace krein::io {

/// Ids on their way into a `Dictionary`. An id that is a plain integer travels as its value, with no text; `007` and
/// `+7` are not plain.
class IdBatch {
 public:
  static constexpr size_t kMaxDigits = 18;

  static bool is_plain(std::string_view id, std::uint64_t& value) {
    return !id.empty() && id.size() <= kMaxDigits && (id[0] != '0' || id.size() == 1) &&
           std::from_chars(id.data(), id.data() + id.size(), value).ptr == id.data() + id.size();
  }

  void add(std::string_view id, GraphSide side = GraphSide::kSource);
  void add(std::uint64_t integer, GraphSide side = GraphSide::kSource) {
    keys_.push_back(integer | (side == GraphSide::kTarget ? kIsTarget : 0));
    if (texts_.size() > 0) texts_.push_back("");
  }

  Index size() const { return std::ssize(keys_); }
  void clear();

 private:
  friend class Dictionary;
  static constexpr std::uint64_t kIsText = std::uint64_t{1} << 63U;
  static constexpr std::uint64_t kIsTarget = std::uint64_t{1} << 62U;

  std::string_view text(Index i) const { return (keys_[i] & kIsText) != 0 ? texts_[i] : std::string_view(); }

  Buffer<std::uint64_t> keys_;  ///< the two flags, and the value or a hash of the text
  Strings texts_;               ///< one for each key, or none while all are integers
};

/// The distinct ids of the input, each kept by the rank that its hash picks.
///
/// A node's number is its place among the sorted ids, which is known only at the end. Until then an id is known by a
/// ticket: its place on its rank, times the number of ranks, plus that rank. All calls are collective.
class Dictionary {
 public:
  explicit Dictionary(Comm comm);

  Buffer<Node> tickets(const IdBatch& batch);
  /// For ids that need no tickets. With `kEither`, only one that names its side is added.
  void add(const Strings& ids, GraphSide side = GraphSide::kSource);

  /// The distinct ids so far, over all ranks.
  Index count() const { return comm_.sum(ids_.size()); }

  /// Ends the adding: sorts the ids over the ranks, and numbers them.
  Nodes number();

  /// Ends the adding: numbers the ids as `nodes` does, with `kUnknownNode` for those that it lacks. Returns these.
  Strings match(const Nodes& nodes);

  /// After `number`: each node's new number, from its owner.
  void renumber(const Partition& partition, const Buffer<Node>& numbers);

  /// Replaces the tickets in one list of each block by numbers.
  void redeem(std::span<CooBlock> blocks, Buffer<Node> CooBlock::*tickets) const;

 private:
  struct HashCell {
    std::uint64_t key;
    Node place;
  };

  Buffer<Node> own_tickets(const IdBatch& batch);
  HashCell& slot_of(const IdBatch& batch, Index i);
  size_t home(std::uint64_t key) const { return (key * 0x9E3779B97F4A7C15ULL) >> shift_; }
  void grow();

  /// Empties the dictionary into ids that each start with a byte for their side.
  Strings take_sided_ids();

  Comm comm_;
  IdBatch ids_;
  Buffer<HashCell> slots_;  ///< open addressing, at most half full
  unsigned shift_ = 64 - 8;
  Buffer<Node> numbers_;  ///< by place
};

/// The ids of all ranks, on each. Collective.
std::vector<std::string> gather_ids(const Comm& comm, const Nodes& nodes);

}  // namespace krein::io
