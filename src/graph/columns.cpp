#include "graph/columns.hpp"

#include <numeric>

#include "core/passes.hpp"

namespace krein {

void ColumnSet::add(Index width, std::span<const Node> columns) {
  in_shares(std::ssize(columns),
            [&](Range mine, int thread) { add(width, columns.subspan(mine.begin, mine.size()), thread); });
}

void ColumnSet::add(Index width, std::span<const Node> columns, int thread) {
  marks_[thread].resize(divide_up(width, 64), 0);
  std::uint64_t* const words = marks_[thread].data();
  for (const Node column : columns) {
    // A mark that is there is only read, so that the next need not wait for a store.
    const std::uint64_t bit = std::uint64_t{1} << (column % 64);
    if ((words[column / 64] & bit) == 0) words[column / 64] |= bit;
  }
}

void ColumnSet::announce(Index width) {
  const std::span<std::uint64_t> words = union_->stage<std::uint64_t>(divide_up(width, 64));
  in_shares(std::ssize(words), [&](Range mine, int /*share*/) {
    std::fill_n(words.data() + mine.begin, mine.size(), 0);
    marks_.for_each([&](Buffer<std::uint64_t>& marks) {
      for (Index word = mine.begin; word < std::min(mine.end, std::ssize(marks)); ++word)
        words[word] |= std::exchange(marks[word], 0);
    });
  });
  union_->start_reducing(Reduce::kBitOr);
}

std::span<const Node> ColumnSet::list() {
  const std::span<const std::uint64_t> words = union_->arrivals<std::uint64_t>();
  word_offsets_.resize(words.size() + 1);
  each_item(std::ssize(words), [&](Index word) { word_offsets_[word + 1] = std::popcount(words[word]); });
  lengths_to_offsets(word_offsets_);
  listed_.resize(word_offsets_.back());
  each_item(std::ssize(words), [&](Index word) {
    Index at = word_offsets_[word];
    for (std::uint64_t bits = words[word]; bits != 0; bits &= bits - 1)
      listed_[at++] = static_cast<Node>((64 * word) + std::countr_zero(bits));
  });
  return listed_;
}

Buffer<Node> used_columns(const Comm& comm, const Features& features, std::span<const Role> roles, Role last) {
  Buffer<Node> columns(features.is_sparse ? 0 : features.dim);
  std::iota(columns.begin(), columns.end(), 0);
  if (!features.is_sparse) return columns;
  ColumnSet used(comm);
  for (Index row = 0; row < std::ssize(roles); ++row) {
    if (roles[row] <= last) used.add(features.dim, features.sparse.row(row), 0);
  }
  used.announce(features.dim);
  const std::span<const Node> listed = used.list();
  return {listed.begin(), listed.end()};
}

}  // namespace krein
