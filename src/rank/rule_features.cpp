#include "rank/rule_features.hpp"

#include <array>
#include <atomic>
#include <mutex>
#include <set>

#include "core/groups.hpp"
#include "core/parallel.hpp"
#include "graph/even_sample.hpp"
#include "rank/rules.hpp"

namespace krein {
namespace {

/// Rules of one, two, three and more steps are told apart, and then come the peers.
constexpr Index kLengths = 4;
constexpr Index kSources = kLengths + 1;

/// Of the triple (u, r, v). Counts are logarithms.
enum RuleFeature : std::uint8_t {
  kIsLoop = kReverseScore + 1,  ///< whether u is v
  kLoopShare,                   ///< and then, how common that is under r
  kIsLinked,                    ///< whether any relation joins them
  kHeadDegree,                  ///< under all relations
  kHeadsOfTail,                 ///< v's, under r
  kIsNewTail,                   ///< whether there are none
  kIsNewHead,                   ///< whether u has no tails under r
  kTriples,                     ///< of r
  kFanOut,                      ///< r's mean tails of a head
  kFanIn,                       ///< and heads of a tail
  kBestRule,                    ///< the highest confidence of all
  kSupport,                     ///< for each source, the three numbers of a `Support`
  kWidth = kSupport + (3 * kSources)
};

/// What the rules of one length, or the peers, say of one tail.
struct Support {
  float best = 0;  ///< confidence
  float sum = 0;
  float specific = 0;  ///< a sum in which what leads to few nodes counts more

  void add(float confidence, float share) {
    best = std::max(best, confidence);
    sum += confidence;
    specific += share;
  }
};

class RulePaths final : public Paths {
 public:
  RulePaths(const Comm& comm, const Dataset& dataset) : graph_(comm, dataset), rules_(graph_.relations()) {}

  const TripleGraph& graph() const { return graph_; }
  const Rules& rules(Relation relation) const { return *rules_[relation]; }

  void prepare(std::span<const Relation> relations) const override {
    const std::scoped_lock lock(learning_);
    std::vector<Relation> missing;
    std::ranges::copy_if(std::set(relations.begin(), relations.end()), std::back_inserter(missing),
                         [&](Relation relation) { return !rules_[relation]; });
    // Their costs differ a hundredfold, so each thread takes the next.
    std::atomic<size_t> next = 0;
    parallel_ranges(std::ssize(missing), [&](Range /*any*/, int /*thread*/) {
      for (size_t i = next++; i < missing.size(); i = next++)
        rules_[missing[i]] = std::make_unique<Rules>(graph_, missing[i]);
    });
  }

  std::unique_ptr<PathFollower> follower() const override;

  std::span<const Node> neighbors(const Anchors& anchors, Index anchor) const override {
    return graph_.tails(anchors.nodes[anchor], anchors.relations[anchor]);
  }

 private:
  TripleGraph graph_;
  mutable std::mutex learning_;
  mutable std::vector<std::unique_ptr<Rules>> rules_;
};

class RuleFollower final : public PathFollower {
 public:
  explicit RuleFollower(const RulePaths& paths) : paths_(paths), graph_(paths.graph()), spreader_(graph_) {}

  void follow(const Anchors& anchors, Index anchor) override {
    head_ = anchors.nodes[anchor];
    relation_ = anchors.relations[anchor];
    places_.reset(kMostReached);
    reached_.clear();
    found_.clear();
    const Rules& rules = paths_.rules(relation_);
    spreader_.spread(head_, std::bind_front(&Rules::extend, &rules),
                     [&](Index steps, const PathSpreader::Fan& fan, Node end) {
                       const Rules::Rule& rule = rules[fan.kind];
                       if (rule.confidence == 0) return;
                       if (Found* found = reach(end))
                         found->support[std::min(steps, kLengths) - 1].add(rule.confidence, rule.success * fan.chance);
                     });
    ask_peers();
  }

  void propose(const Proposals& proposals, Index anchor, std::vector<std::pair<float, Node>>& best) const override {
    proposals.choose(
        anchor, reached_, [&](size_t i) { return found_[i].worth(); }, best);
  }

  void fill(std::span<const Node> nodes, View<float> features) const override {
    const auto log_of = [](Index count) { return rough_log(1 + static_cast<float>(count)); };
    const TripleGraph::Facts& facts = graph_.facts(relation_);
    const Index own_tails = std::ssize(graph_.tails(head_, relation_));
    const Found nothing;
    for (Index row = 0; row < features.rows; ++row) {
      const Node node = nodes[row];
      const std::span<float> out = features.row(row);
      const Index heads = std::ssize(graph_.tails(node, inverse(relation_)));
      out[kOwnDegree] = log_of(own_tails);
      out[kDegree] = log_of(graph_.degree(node));
      out[kReverseScore] = 0;
      out[kIsLoop] = node == head_ ? 1 : 0;
      out[kLoopShare] = node == head_ ? log_of(100 * facts.loops / (1 + facts.heads)) : 0;
      out[kIsLinked] = 0;
      out[kHeadDegree] = log_of(graph_.degree(head_));
      out[kHeadsOfTail] = log_of(heads);
      out[kIsNewTail] = heads == 0 ? 1 : 0;
      out[kIsNewHead] = own_tails == 0 ? 1 : 0;
      out[kTriples] = log_of(facts.triples);
      out[kFanOut] = out[kTriples] - log_of(facts.heads);
      out[kFanIn] = out[kTriples] - log_of(graph_.facts(inverse(relation_)).heads);

      const Index place = places_.find(node);
      const Found& found = place == Groups::kNone ? nothing : found_[place];
      out[kBestRule] = found.best();
      for (Index source = 0; source < kSources; ++source) {
        const Support& support = found.support[source];
        out[kSupport + (3 * source)] = rough_log(1 + (100 * support.best));
        out[kSupport + (3 * source) + 1] = rough_log(1 + (30 * support.sum));
        out[kSupport + (3 * source) + 2] = rough_log(1 + (1000 * support.specific));
      }
    }
    graph_.each_relation(head_, [&](Relation /*any*/, std::span<const Node> tails) {
      for (Index row = 0; row < features.rows; ++row)
        features(row, kIsLinked) = holds(tails, nodes[row]) ? 1 : features(row, kIsLinked);
    });
  }

 private:
  static constexpr Index kMostReached = 4096;

  /// The traits of a head that are followed, the peers of each trait, and the tails of each peer.
  static constexpr Index kMostTraits = 32;
  static constexpr Index kMostPeers = 32;
  static constexpr Index kMostTails = 32;

  struct Found {
    std::array<Support, kSources> support{};
    float votes = 0;  ///< of the peers of one trait

    float best() const { return std::ranges::max(support, {}, &Support::best).best; }
    /// What rules alone would rank by: the best, with ties going by the others.
    float worth() const {
      float sum = 0;
      for (const Support& one : support) sum += one.sum;
      return best() + (0.1F * sum / (1 + sum));
    }
  };

  /// Null once too many nodes have been reached.
  Found* reach(Node node) {
    if (const Index place = places_.find(node); place != Groups::kNone) return &found_[place];
    if (std::ssize(reached_) == kMostReached) return nullptr;
    places_.add(node, std::ssize(reached_));
    reached_.push_back(node);
    return &found_.emplace_back();
  }

  /// Each of the head's triples is a trait that other nodes share. The share of those that have some tail is the
  /// confidence of a rule with constants: whoever was born in this town has that nationality.
  void ask_peers() {
    traits_.clear();
    graph_.each_relation(head_, [&](Relation relation, std::span<const Node> tails) {
      each_of_sample(tails, kMostTraits, [&](Node tail) {
        const std::span<const Node> peers = graph_.tails(tail, inverse(relation));
        if (peers.size() > 1) traits_.push_back(peers);
      });
    });
    std::ranges::stable_sort(traits_, {}, &std::span<const Node>::size);
    traits_.resize(std::min<size_t>(traits_.size(), kMostTraits));

    for (const std::span<const Node> peers : traits_) {
      float voters = 0;
      voted_.clear();
      each_of_sample(peers, kMostPeers, [&](Node peer) {
        const std::span<const Node> tails = peer == head_ ? std::span<const Node>() : graph_.tails(peer, relation_);
        voters += tails.empty() ? 0 : 1;
        each_of_sample(tails, kMostTails, [&](Node tail) {
          Found* found = reach(tail);
          if (found != nullptr && found->votes++ == 0) voted_.push_back(found - found_.data());
        });
      });
      for (const Index place : voted_) {
        const float confidence = std::exchange(found_[place].votes, 0) / (voters + 3);
        found_[place].support.back().add(confidence, confidence * confidence / static_cast<float>(traits_.size()));
      }
    }
  }

  const RulePaths& paths_;
  const TripleGraph& graph_;
  PathSpreader spreader_;
  Node head_ = 0;
  Relation relation_ = 0;
  Groups places_;  ///< of the nodes in the next two
  Buffer<Node> reached_;
  std::vector<Found> found_;
  std::vector<std::span<const Node>> traits_;
  std::vector<Index> voted_;
};

std::unique_ptr<PathFollower> RulePaths::follower() const { return std::make_unique<RuleFollower>(*this); }

}  // namespace

std::unique_ptr<Paths> make_rule_paths(const Comm& comm, const Dataset& dataset) {
  return std::make_unique<RulePaths>(comm, dataset);
}

Buffer<float> prior_of_rule_features() {
  Buffer<float> prior(kWidth, 0);
  prior[kScore] = 1;
  prior[kBestRule] = 0.5F;
  prior[kFeatureCosine] = 0.3F;
  return prior;
}

}  // namespace krein
