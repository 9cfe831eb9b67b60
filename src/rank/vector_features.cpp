#include "rank/vector_features.hpp"

#include <algorithm>
#include <cmath>

#include "core/groups.hpp"
#include "eval/bounds.hpp"
#include "graph/even_sample.hpp"
#include "graph/fetch.hpp"
#include "kernel/gemm.hpp"
#include "kernel/vector.hpp"

namespace krein {
namespace {

constexpr Index kCompared = VectorFeatures::kCompared;
/// The candidates in one product with those.
constexpr Index kStrip = 32;

void copy_as_unit(kernel::In row, kernel::Out unit) {
  kernel::scale(unit, 1 / std::sqrt(kernel::dot(row, row) + 1e-30F), row);
}

/// A row that was missing counts as the values that the model gave it.
Features values_of(const Features& features) {
  return {features.dim, features.is_sparse, Matrix<float>(features.dense.view()), features.sparse};
}

}  // namespace

/// The work of a `Fill`, with its scratch memory.
class VectorFeatures::Round {
 public:
  Round(const VectorFeatures& graph, const Paths& paths, const Anchors& anchors)
      : graph_(graph), paths_(paths), anchors_(anchors), new_units_(values_of(anchors.features)) {
    if (new_units_.dim > 0) graph.to_unit_.apply(new_units_);
  }

  void run(Range some, const SparseRows& lists, View<float> features) {
    some_ = some;
    lists_ = &lists;
    features_ = features;
    fetch();
    moved_anchors_ =
        query_vectors(graph_.embedding_, row_pointers(anchors_.vectors.slice(some)), some_of(anchors_.relations, some));
    with_lift(graph_.embedding_.similarity, [&]<class Real>(const Lift<Real>& lift) {
      parallel_for(some.size(), [&](Index i, int thread) {
        add_scores(lift, i, workers_[thread]);
        if (!anchors_.relations.empty()) add_reverse_scores(lift, i, workers_[thread]);
        add_cosines(i, workers_[thread]);
        add_feature_cosines(i, workers_[thread]);
      });
    });
  }

 private:
  struct Worker {
    std::tuple<Matrix<float>, Matrix<double>> lifts;
    Matrix<float> compared, strip, cosines, moved;
    Buffer<float> own_features;
  };

  bool are_new() const { return anchors_.nodes.empty(); }

  /// Calls `visit(node)` for an even sample of the anchor's neighbours.
  template <class Visit>
  void each_compared(Index anchor, const Visit& visit) const {
    each_of_sample(paths_.neighbors(anchors_, anchor), kCompared, visit);
  }

  /// Brings the vectors and features that the round needs, unless this rank has them all.
  void fetch() {
    const Comm& comm = graph_.comm_;
    if (comm.is_alone()) return;
    fetched_.reset(lists_->entries() + ((kCompared + 1) * some_.size()));
    Index member = 0;
    const auto want = [&](Node node) { fetched_.add(node, member++); };
    std::ranges::for_each(lists_->columns, want);
    for (Index anchor = some_.begin; anchor < some_.end; ++anchor) {
      each_compared(anchor, want);
      if (!are_new()) want(anchors_.nodes[anchor]);
    }
    Buffer<Node> nodes(fetched_.size());
    for (Index group = 0; group < fetched_.size(); ++group) nodes[group] = fetched_.key(group);
    const Partition& partition = graph_.embedding_.partition;
    vectors_ = fetch_rows(comm, partition, graph_.embedding_.target, nodes);
    if (graph_.unit_features_.dim > 0) units_ = fetch_features(comm, partition, graph_.unit_features_, nodes);
  }

  Index row_of(Node node) const { return graph_.comm_.is_alone() ? node : fetched_.find(node); }
  kernel::In vector_of(Node node) const {
    return graph_.comm_.is_alone() ? graph_.embedding_.target.row(node) : vectors_.row(row_of(node));
  }
  View<float> features_of(Index i) const { return features_.slice(lists_->range(i)); }

  /// Calls `visit(nodes, their rows of features)` for a strip of a list at a time.
  template <class Visit>
  void in_strips(Index i, const Visit& visit) const {
    for (Index done = 0; done < lists_->degree(i); done += kStrip) {
      const Range strip = Range{0, lists_->degree(i)} & Range{done, done + kStrip};
      visit(lists_->row(i).subspan(done, strip.size()), features_of(i).slice(strip));
    }
  }

  /// Scores a list against `own`, which is on `side`; `rows_of(rows)` may first replace the vectors of each strip.
  /// Calls `take(features, score, product)` for each node, where `product(n)` is over the first n coordinates.
  template <class Real, class RowsOf, class Take>
  void score_list(const Lift<Real>& lift, Index i, Worker& worker, Side side, const float* own, const RowsOf& rows_of,
                  const Take& take) const {
    auto& lifts = std::get<Matrix<Real>>(worker.lifts);
    lifts.resize(kStrip + 1, lift.shape.lifted);
    lift.lift(side, std::array{own}, lifts.slice({kStrip, lifts.rows}));
    const auto product = [&](Index row, Index columns) {
      return static_cast<float>(exact_product(lifts.row(kStrip).first(columns), lifts.row(row).first(columns)));
    };
    in_strips(i, [&](std::span<const Node> nodes, View<float> out) {
      std::array<const float*, kStrip> rows{};
      std::array<float, kStrip> scores{};
      std::ranges::transform(nodes, rows.begin(), [&](Node node) { return vector_of(node).data(); });
      rows_of(std::span(rows).first(nodes.size()));
      lift.lift(side == Side::kLeft ? Side::kRight : Side::kLeft, std::span(rows).first(nodes.size()), lifts);
      for (Index row = 0; row < out.rows; ++row) scores[row] = product(row, lifts.cols);
      lift.score(std::span(scores).first(nodes.size()));
      for (Index row = 0; row < out.rows; ++row)
        take(out.row(row), scores[row], [&](Index columns) { return product(row, columns); });
    });
  }

  template <class Real>
  void add_scores(const Lift<Real>& lift, Index i, Worker& worker) const {
    const std::vector<Index>& starts = graph_.tower_starts_;
    score_list(
        lift, i, worker, Side::kLeft, &moved_anchors_(i, 0), [](auto /*as they are*/) {},
        [&](kernel::Out out, float score, const auto& product) {
          out[kScore] = score;
          out[kFirstScore] = starts.size() > 1 ? product(starts[1]) : 0;
        });
  }

  /// What each candidate, asked about the inverse relation, says of the anchor. Context vectors are not at hand for it.
  template <class Real>
  void add_reverse_scores(const Lift<Real>& lift, Index i, Worker& worker) const {
    const Embedding& embedding = graph_.embedding_;
    if (embedding.source.data != embedding.target.data) return;
    worker.moved.resize(kStrip, embedding.source.cols);
    const auto move = [&](std::span<const float*> rows) {
      for (Index j = 0; j < std::ssize(rows); ++j)
        embedding.relate(inverse(anchors_.relations[some_.begin + i]), std::exchange(rows[j], &worker.moved(j, 0)),
                         &worker.moved(j, 0));
    };
    score_list(lift, i, worker, Side::kRight, &anchors_.vectors(some_.begin + i, 0), move,
               [](kernel::Out out, float score, const auto& /*product*/) { out[kReverseScore] = score; });
  }

  void add_cosines(Index i, Worker& worker) const {
    constexpr float kUnit = 8;  // of the sum of fourth powers
    const Index first = graph_.tower_starts_.back();
    const kernel::In own = anchors_.vectors.row(some_.begin + i).subspan(first);
    if (worker.strip.rows == 0) {
      worker.compared = Matrix<float>(kCompared + 1, std::ssize(own));
      worker.strip = Matrix<float>(kStrip, std::ssize(own));
      worker.cosines = Matrix<float>(kCompared + 1, kStrip);
    }
    Index count = 0;
    copy_as_unit(own, worker.compared.row(0));
    each_compared(some_.begin + i,
                  [&](Node node) { copy_as_unit(vector_of(node).subspan(first), worker.compared.row(++count)); });
    const Range used{0, 1 + round_up(count, 8)};

    in_strips(i, [&](std::span<const Node> nodes, View<float> out) {
      for (Index j = 0; j < out.rows; ++j) copy_as_unit(vector_of(nodes[j]).subspan(first), worker.strip.row(j));
      kernel::gemm(worker.compared.slice(used), kernel::transposed(worker.strip), worker.cosines.slice(used));
      std::array<float, kStrip> most{};
      std::array<float, kStrip> soft{};
      std::array<float, kStrip> sum{};
      for (Index row = 1; row <= count; ++row) {
#pragma omp simd
        for (Index j = 0; j < kStrip; ++j) {
          const float cosine = worker.cosines(row, j);
          const float square = std::max(cosine, 0.0F) * cosine;
          most[j] = std::max(most[j], cosine);
          soft[j] += square * square;
          sum[j] += cosine;
        }
      }
      for (Index j = 0; j < out.rows; ++j) {
        out(j, kCosine) = worker.cosines(0, j);
        out(j, kNearest) = most[j];
        out(j, kNear) = rough_log(1 + (kUnit * soft[j]));
        out(j, kMeanNear) = sum[j] / static_cast<float>(std::max<Index>(1, count));
      }
    });
  }

  void add_feature_cosines(Index i, Worker& worker) const {
    const Features& units = graph_.comm_.is_alone() ? graph_.unit_features_ : units_;
    const Features& own = are_new() ? new_units_ : units;
    const Index own_row = are_new() ? some_.begin + i : row_of(anchors_.nodes[some_.begin + i]);
    const View<float> out = features_of(i);
    out.columns({kFeatureCosine, kFeatureCosine + 1}).fill(0);
    if (units.dim == 0 || own.dim == 0) return;

    Buffer<float>& spread = worker.own_features;
    spread.resize(units.dim, 0);
    own.for_each_nonzero(own_row, [&](Index column, float value) { spread[column] = value; });
    for (Index j = 0; j < out.rows; ++j) {
      const Index row = row_of(lists_->row(i)[j]);
      float cosine = units.is_sparse ? 0 : kernel::dot(spread, units.dense.row(row));
      if (units.is_sparse)
        units.for_each_nonzero(row, [&](Index column, float value) { cosine += value * spread[column]; });
      out(j, kFeatureCosine) = cosine;
    }
    own.for_each_nonzero(own_row, [&](Index column, float /*value*/) { spread[column] = 0; });
  }

  const VectorFeatures& graph_;
  const Paths& paths_;
  const Anchors& anchors_;
  Features new_units_;
  Range some_;
  const SparseRows* lists_ = nullptr;  ///< of those anchors
  View<float> features_;
  Matrix<float> moved_anchors_;  ///< by their relations
  PerThread<Worker> workers_;
  Groups fetched_;
  Matrix<float> vectors_;  ///< a row for each of those, as has the next
  Features units_;
};

VectorFeatures::VectorFeatures(const Comm& comm, const Dataset& dataset, const Embedding& embedding,
                               std::vector<Index> tower_starts)
    : comm_(comm),
      embedding_(embedding),
      tower_starts_(std::move(tower_starts)),
      unit_features_(values_of(dataset.features)) {
  if (unit_features_.dim == 0) return;
  to_unit_ =
      Scaling::fit(comm, unit_features_.is_sparse ? "tfidf" : "unit", unit_features_, dataset.roles, Role::kTest);
  to_unit_.apply(unit_features_);
}

VectorFeatures::Fill VectorFeatures::filler(const Paths& paths, const Anchors& anchors) const {
  return std::bind_front(&Round::run, std::make_shared<Round>(*this, paths, anchors));
}

}  // namespace krein
