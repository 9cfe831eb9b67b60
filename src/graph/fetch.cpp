#include "graph/fetch.hpp"

namespace krein {

std::span<const float* const> RowFinder::find(View<const float> own, std::span<const Node> nodes) {
  rows_.resize(nodes.size());
  others_.resize(nodes.size());
  Index count = 0;
  for (Index i = 0; i < std::ssize(nodes); ++i) {
    // Without a branch, which would be guessed wrong. The pointer of another rank's row is replaced below.
    const bool is_own = owned_.contains(nodes[i]);
    rows_[i] = own.data + ((nodes[i] - owned_.begin) * own.stride * Index{is_own});
    others_[count] = i;
    count += is_own ? 0 : 1;
  }
  fetch_.want(count, [&](Index i) { return nodes[others_[i]]; });
  copies_.resize(count, own.cols);
  fetch_.rows<float>(own, copies_);
  for (Index i = 0; i < count; ++i) rows_[others_[i]] = copies_.row(fetch_.place(i)).data();
  return rows_;
}

Matrix<float> fetch_rows(const Comm& comm, const Partition& partition, View<const float> own,
                         std::span<const Node> nodes) {
  Matrix<float> rows;
  rows.resize(std::ssize(nodes), own.cols);
  RowFinder finder(comm, partition);
  const Index rounds = finder.rounds(rows.rows, own.cols);
  for (Index round = 0; round < rounds; ++round) {
    const Range some = Range{0, rows.rows}.piece(round, rounds);
    const std::span<const float* const> found = finder.find(own, nodes.subspan(some.begin, some.size()));
    gather_rows([&](Index i) { return found[i]; }, rows.slice(some));
  }
  return rows;
}

}  // namespace krein
