#include "eval/top_k.hpp"

#include "core/passes.hpp"
#include "eval/scan.hpp"
#include "eval/sketch.hpp"
#include "kernel/gemm.hpp"
#include "kernel/select.hpp"

namespace krein {
namespace {

/// Bounds the memory of a thread's shortlists, and what a rank sends in a round.
constexpr Index kMatchesPerRound = Index{1} << 21U;

/// Fewer queries do not repay rounding the candidates. The first round has this many, to try the loose bounds out.
constexpr Index kTrialQueries = 192;

/// An exact product costs about as much as bf16 saves on this many pairs.
constexpr Index kPairsPerExactProduct = 32;

template <class Real>
struct Match {
  Real product;
  Node node;

  /// The better one comes first.
  bool operator<(const Match& other) const {
    return product != other.product ? product > other.product : node < other.node;
  }
};

/// For each query the k best matches so far, as a heap with the worst on top.
template <class Real>
class Shortlists {
 public:
  static constexpr Match<Real> kVacant{std::numeric_limits<Real>::lowest(), std::numeric_limits<Node>::max()};

  void reset(Index queries, Index k) {
    heaps_.resize(queries, k);
    heaps_.fill(kVacant);
  }

  /// No lower product can enter.
  Real threshold(Index query) const { return heaps_(query, 0).product; }

  void offer(Index query, Match<Real> match) {
    const std::span<Match<Real>> heap = heaps_.row(query);
    if (!(match < heap[0])) return;
    size_t hole = 0;
    for (size_t child = 1; child < heap.size(); child = (2 * hole) + 1) {
      if (child + 1 < heap.size() && heap[child] < heap[child + 1]) ++child;
      if (!(match < heap[child])) break;
      heap[std::exchange(hole, child)] = heap[child];
    }
    heap[hole] = match;
  }

  /// `lists` has a row for each query, or several such blocks.
  void merge(View<const Match<Real>> lists) {
    in_shares(heaps_.rows, [&](Range queries, int /*share*/) {
      for (Index block = 0; block < lists.rows; block += heaps_.rows) {
        for (Index query = queries.begin; query < queries.end; ++query) {
          for (const Match<Real> match : lists.row(block + query)) offer(query, match);
        }
      }
    });
  }

  View<Match<Real>> lists() const { return heaps_; }

 private:
  Matrix<Match<Real>> heaps_;
};

template <class Real>
class Searcher {
 public:
  Searcher(const Comm& comm, const Lift<Real>& lift, const Embedding& embedding, const Search& search, Index k)
      : comm_(comm), embedding_(embedding), search_(search), k_(k), scan_(comm, lift, embedding, search.candidates) {}

  /// One round, with these of this rank's queries.
  SparseRows answer(Range queries) {
    scan_.ask(row_pointers(search_.queries.slice(queries)));
    SparseRows excluded;
    for (Index query = queries.begin; query < queries.end; ++query) excluded.append_row_of(search_.excluded, query);
    sift(scan_.localize(excluded));
    return ranked(collect());
  }

 private:
  struct Part {
    Shortlists<Real> best;
    Index wasted = 0;  ///< exact products that fell short of the threshold
  };

  /// Leaves the best of this rank's candidates in the first thread's shortlists.
  void sift(const SparseRows& excluded) {
    const Index queries = scan_.queries().total();
    parts_.for_each([&](Part& part) { part.best.reset(queries, k_); });
    const bool rounds = may_round_ && queries >= kTrialQueries;
    scan_.run(
        excluded, [&](const Tile<Real>& tile, int thread) { sift(tile, parts_[thread]); },
        rounds ? TileContent::kLooseBounds : TileContent::kCloseBounds);
    Index wasted = 0;
    parts_.for_each([&](Part& part) {
      wasted += std::exchange(part.wasted, 0);
      if (&part != &parts_[0]) parts_[0].best.merge(part.best.lists());
    });
    if (wasted * kPairsPerExactProduct > queries * std::ssize(search_.candidates)) may_round_ = false;
  }

  void sift(const Tile<Real>& tile, Part& part) const {
    const Node* rows = &search_.candidates[tile.candidates.begin];
    for (Index i = 0; i < tile.queries.size(); ++i) {
      const Index query = tile.queries.begin + i;
      const std::span<const Real> bounds = tile.products.row(i);
      for (Index j = 0;; ++j) {
        const Real threshold = part.best.threshold(query);
        j += kernel::find_at_least(bounds.subspan(j), threshold);
        if (j == std::ssize(bounds)) break;
        const Real product = exact_product(tile.left.row(i), tile.right.row(j));
        part.wasted += product < threshold ? 1 : 0;
        part.best.offer(query, {product, static_cast<Node>(embedding_.first_node() + rows[j])});
      }
    }
  }

  /// Brings the best of all ranks' shortlists to the rank that asked. One rank may have asked all of a round's queries,
  /// so each merges an even share of them first, and none receives much more than it sends.
  Shortlists<Real> collect() {
    if (comm_.is_alone()) return std::move(parts_[0].best);
    const Partition& askers = scan_.queries();
    const Partition mergers = Partition::even(comm_, askers.total());
    const Index share = mergers.owned().size();
    const auto bytes = [this](View<Match<Real>> lists, Range rows) {
      return std::as_writable_bytes(rows.size() > 0 ? lists.flat().subspan(rows.begin * k_, rows.size() * k_)
                                                    : std::span<Match<Real>>());
    };
    Matrix<Match<Real>> arrivals(comm_.size() * share, k_);
    comm_.transfer([&](int to) { return bytes(parts_[0].best.lists(), mergers.of(to)); },
                   [&](int from) {
                     return bytes(arrivals, {from * share, (from + 1) * share});
                   });
    Shortlists<Real> merged;
    merged.reset(share, k_);
    merged.merge(arrivals);

    Shortlists<Real> best;
    best.reset(askers.owned().size(), k_);
    comm_.transfer(
        [&](int to) { return bytes(merged.lists(), (mergers.owned() & askers.of(to)) - mergers.owned().begin); },
        [&](int from) { return bytes(best.lists(), (askers.owned() & mergers.of(from)) - askers.owned().begin); });
    return best;
  }

  SparseRows ranked(const Shortlists<Real>& best) const {
    SparseRows out;
    for (Index query = 0; query < best.lists().rows; ++query) {
      const std::span<Match<Real>> list = best.lists().row(query);
      std::sort(list.begin(), list.end());
      for (const Match<Real> match : list) {
        if (match.node != Shortlists<Real>::kVacant.node) out.add(match.node, static_cast<float>(match.product));
      }
      out.end_row();
    }
    embedding_.similarity.score(out.values);
    return out;
  }

  const Comm& comm_;
  const Embedding& embedding_;
  const Search& search_;
  Index k_;
  Scan<Real> scan_;
  PerThread<Part> parts_;
  bool may_round_ = std::is_same_v<Real, float> && kernel::has_bf16();
};

}  // namespace

void top_k(const Comm& comm, const Embedding& embedding, const Search& search, const TopKSink& found) {
  if (auto few =
          embedding.sketch != nullptr && comm.is_alone() ? embedding.sketch->narrow(embedding, search) : std::nullopt) {
    Embedding plain = embedding;
    plain.sketch = nullptr;
    return top_k(comm, plain, {search.queries, search.excluded, std::move(*few), search.k}, found);
  }
  const Index k = std::max<Index>(1, std::min(search.k, comm.sum<Index>(std::ssize(search.candidates))));
  const Partition queries(comm, search.queries.rows);
  with_lift(embedding.similarity, [&]<class Real>(const Lift<Real>& lift) {
    Searcher<Real> searcher(comm, lift, embedding, search, k);
    const Index most = std::clamp<Index>(kMatchesPerRound / k, 1, Scan<Real>::kQueriesPerRound);
    for (Range round{0, std::min(most, kTrialQueries)}; round.begin < queries.total();
         round = {round.end, round.end + most}) {
      const Range mine = (queries.owned() & round) - queries.owned().begin;
      found(mine, searcher.answer(mine));
    }
  });
}

}  // namespace krein
