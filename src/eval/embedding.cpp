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

namespace {

Buffer<float> score_here(const Comm& comm, const Embedding& embedding, std::span<const Arc> pairs,
                         std::span<const Relation> relations) {
  Buffer<float> scores(pairs.size());
  RowFinder sources(comm, embedding.partition);
  RowFinder targets(comm, embedding.partition);
  Matrix<float> moved;
  const Index rounds = targets.rounds(std::ssize(pairs), embedding.target.cols);
  with_lift(embedding.similarity, [&]<class Real>(const Lift<Real>& lift) {
    for (Index round = 0; round < rounds; ++round) {
      const Range some = Range{0, std::ssize(pairs)}.piece(round, rounds);
      const std::span<const Arc> these = pairs.subspan(some.begin, some.size());
      Rows left = sources.find(embedding.source, ends_of(these, &Arc::source));
      const Rows right = targets.find(embedding.target, ends_of(these, &Arc::target));
      Buffer<const float*> moved_rows;
      if (!relations.empty())
        left = moved_rows = row_pointers(moved = query_vectors(embedding, left, some_of(relations, some)));
      parallel_ranges(some.size(), [&](Range range, int /*thread*/) {
        const auto part = [&](Rows rows) { return rows.subspan(range.begin, range.size()); };
        multiply_pairs(lift, part(left), part(right), &scores[some.begin + range.begin]);
      });
    }
  });
  embedding.similarity.score(scores);
  return scores;
}

}  // namespace

Buffer<float> score_pairs(const Comm& comm, const Embedding& embedding, std::span<const Arc> pairs,
                          std::span<const Relation> relations) {
  if (comm.is_alone()) return score_here(comm, embedding, pairs, relations);
  // A pair is far smaller than a row, so it goes to the owner of its source.
  Route route(comm);
  route.plan(std::ssize(pairs), [&](Index i) { return embedding.partition.owner(pairs[i].source); });
  Buffer<Arc> arrived;
  Buffer<Relation> their_relations;
  route.send([&](Index i) { return pairs[i]; }, arrived);
  if (comm.any(!relations.empty())) route.send([&](Index i) { return relations[i]; }, their_relations);
  return route.reply(score_here(comm, embedding, arrived, their_relations));
}

}  // namespace krein
