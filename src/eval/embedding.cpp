#include "eval/embedding.hpp"

#include "eval/bounds.hpp"
#include "graph/fetch.hpp"

namespace krein {
namespace {

template <class Real>
void multiply_pairs(const Lift<Real>& lift, Rows left, Rows right, float* products) {
  constexpr Index kCachedPairs = 128;
  Matrix<Real> lefts(kCachedPairs, lift.shape.lifted);
  Matrix<Real> rights(kCachedPairs, lift.shape.lifted);
  for (Index first = 0; first < std::ssize(left); first += kCachedPairs) {
    const Index count = std::min(kCachedPairs, std::ssize(left) - first);
    lift.lift(Side::kLeft, left.subspan(first, count), lefts);
    lift.lift(Side::kRight, right.subspan(first, count), rights);
    for (Index i = 0; i < count; ++i)
      products[first + i] = static_cast<float>(exact_product(lefts.row(i), rights.row(i)));
  }
}

}  // namespace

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

Matrix<float> query_vectors(const Embedding& embedding, Rows sources, std::span<const Relation> relations) {
  Matrix<float> vectors;
  vectors.resize(std::ssize(sources), embedding.source.cols);
  parallel_for(vectors.rows, [&](Index i, int /*thread*/) {
    if (!relations.empty()) return embedding.relate(relations[i], sources[i], &vectors(i, 0));
    std::copy_n(sources[i], vectors.cols, &vectors(i, 0));
  });
  return vectors;
}

Buffer<float> score_pairs(const Comm& comm, const Embedding& embedding, std::span<const Arc> pairs,
                          std::span<const Relation> relations) {
  constexpr Index kPairsPerRound = 4096;
  Buffer<float> scores(pairs.size());
  Matrix<float> sources;
  Matrix<float> targets;
  const Index rounds = comm.max(divide_up(std::ssize(pairs), kPairsPerRound));
  with_lift(embedding.similarity, [&]<class Real>(const Lift<Real>& lift) {
    for (Index round = 0; round < rounds; ++round) {
      const Range some = Range{0, std::ssize(pairs)}.piece(round, rounds);
      const auto locate = [&](View<const float> owned, Node Arc::*end, Matrix<float>& fetched) {
        const Buffer<Node> nodes = ends_of(pairs.subspan(some.begin, some.size()), end);
        if (comm.is_alone()) return row_pointers(owned, nodes);
        fetched = fetch_rows(comm, embedding.partition, owned, nodes);
        return row_pointers(fetched);
      };
      Buffer<const float*> left = locate(embedding.source, &Arc::source, sources);
      if (!relations.empty()) left = row_pointers(sources = query_vectors(embedding, left, some_of(relations, some)));
      const Buffer<const float*> right = locate(embedding.target, &Arc::target, targets);
      parallel_ranges(some.size(), [&](Range range, int /*thread*/) {
        const auto part = [&](const auto& rows) { return std::span(rows).subspan(range.begin, range.size()); };
        multiply_pairs(lift, part(left), part(right), &scores[some.begin + range.begin]);
      });
    }
  });
  embedding.similarity.score(scores);
  return scores;
}

}  // namespace krein
