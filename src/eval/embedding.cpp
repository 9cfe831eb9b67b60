#include "eval/embedding.hpp"

#include "comm/route.hpp"
#include "eval/bounds.hpp"

namespace krein {

Matrix<float> fetch_rows(const Comm& comm, const Partition& partition, View<const float> owned,
                         std::span<const Node> nodes) {
  Route route(comm);
  route.plan(std::ssize(nodes), [&](Index i) { return partition.owner(nodes[i]); });
  Buffer<Node> asked;
  route.send([&](Index i) { return nodes[i]; }, asked);
  Matrix<float> rows(std::ssize(asked), owned.cols);
  for (Index i = 0; i < rows.rows; ++i) copy_row(owned.row(asked[i] - partition.owned().begin), &rows(i, 0));
  Matrix<float> replies(std::ssize(nodes), owned.cols);
  route.reply_rows<float>(rows, replies);
  rows.resize(replies.rows, owned.cols);
  for (Index i = 0; i < rows.rows; ++i) copy_row(replies.row(route.place(i)), &rows(i, 0));
  return rows;
}

Buffer<const float*> row_pointers(View<const float> matrix, std::span<const Node> rows) {
  Buffer<const float*> pointers(rows.size());
  std::ranges::transform(rows, pointers.begin(), [&](Node row) { return &matrix(row, 0); });
  return pointers;
}

Buffer<const float*> row_pointers(View<const float> matrix) {
  Buffer<const float*> pointers(matrix.rows);
  for (Index row = 0; row < matrix.rows; ++row) pointers[row] = &matrix(row, 0);
  return pointers;
}

Buffer<Node> ends_of(std::span<const Arc> pairs, Node Arc::*end) {
  Buffer<Node> nodes(pairs.size());
  std::ranges::transform(pairs, nodes.begin(), end);
  return nodes;
}

Buffer<float> score_pairs(const Comm& comm, const Embedding& embedding, std::span<const Arc> pairs) {
  constexpr Index kPairsPerRound = 4096;
  Buffer<float> scores(pairs.size());
  const Index rounds = comm.max(divide_up(std::ssize(pairs), kPairsPerRound));
  with_lift(embedding.similarity, [&]<class Real>(const Lift<Real>& lift) {
    for (Index round = 0; round < rounds; ++round) {
      const Range some = Range{0, std::ssize(pairs)}.piece(round, rounds);
      const auto lifted = [&](Side side, View<const float> owned, Node Arc::*end) {
        const Buffer<Node> nodes = ends_of(pairs.subspan(some.begin, some.size()), end);
        Matrix<Real> out(some.size(), lift.shape.lifted);
        lift.lift(side, row_pointers(fetch_rows(comm, embedding.partition, owned, nodes)), out);
        return out;
      };
      const Matrix<Real> left = lifted(Side::kLeft, embedding.source, &Arc::source);
      const Matrix<Real> right = lifted(Side::kRight, embedding.target, &Arc::target);
      for (Index i = 0; i < some.size(); ++i) {
        scores[some.begin + i] = static_cast<float>(exact_product(left.row(i), right.row(i)));
      }
    }
  });
  embedding.similarity.score(scores);
  return scores;
}

}  // namespace krein
