#include "eval/rank_sums.hpp"

#include <algorithm>
#include <cmath>

#include "core/footprint.hpp"

namespace krein {

void ListRanks::add(std::span<const Node> wanted, const SparseRows* lists, Index row, SparseRows& unlisted) {
  std::vector<float> of_edges;
  std::vector<float> of_rivals;
  std::vector<Node> found;
  const Range entries = lists != nullptr ? lists->range(row) : Range();
  for (Index entry = entries.begin; entry < entries.end; ++entry) {
    const bool is_wanted = holds(wanted, lists->columns[entry]);
    (is_wanted ? of_edges : of_rivals).push_back(lists->values[entry]);
    if (is_wanted) found.push_back(lists->columns[entry]);
  }
  std::ranges::sort(found);
  std::ranges::set_difference(wanted, found, std::back_inserter(unlisted.columns));
  unlisted.end_row();

  std::ranges::sort(of_edges, std::greater());
  for (const float score : of_edges) {
    ahead.push_back({std::ranges::count_if(of_rivals, [=](float rival) { return rival > score; }),
                     std::ranges::count_if(of_rivals, [=](float rival) { return rival >= score; })});
  }
  edges.push_back(std::ssize(of_edges));
  rivals.push_back(std::ssize(of_rivals));
}

void RankSums::add(const ListRanks& listed, std::span<const Index> offsets, std::span<const kernel::Tally> tallies,
                   std::span<const Index> rivals, std::span<const Relation> relations) {
  std::vector<kernel::Tally> ahead;
  auto next = listed.ahead.begin();
  for (size_t query = 0; query < rivals.size(); ++query) {
    ahead.assign(next, next + listed.edges[query]);
    next += listed.edges[query];
    kernel::Tally sum{listed.rivals[query], listed.rivals[query]};
    for (Index edge = offsets[query + 1] - 1; edge >= offsets[query]; --edge) {
      sum += tallies[edge];
      ahead.push_back(sum);
    }
    const Index all = listed.rivals[query] + rivals[query];
    if (all > 0 && !ahead.empty()) add_query(ahead, all);
    if (all == 0 && relations.empty()) continue;
    for (const kernel::Tally tally : ahead) {
      all_.add(1 + real(tally.at_least));
      if (!relations.empty()) of_relation_[relations[query] / 2].add(1 + real(tally.at_least));
    }
  }
}

void RankSums::add_query(std::span<const kernel::Tally> ahead, Index rivals) {
  constexpr double kTop = 20;
  const auto gain = [](double place) { return place <= kTop ? 1 / std::log2(1 + place) : 0; };
  double found = 0;
  double wrong = 0;

  double precisions = 0;
  double recalled = 0;
  double gains = 0;
  double best_gains = 0;
  for (const kernel::Tally tally : ahead) {
    const double rank = 1 + real(tally.at_least);
    const double place = rank + found++;  // among the rivals and the edges together
    wrong += real(tally.above + tally.at_least) / 2;

    precisions += found / place;
    recalled += place <= kTop ? 1 : 0;
    gains += gain(place);
    best_gains += gain(found);
  }

  by_node_["auc"] += 100 * (1 - (wrong / (found * real(rivals))));
  by_node_["map"] += precisions / found;
  by_node_["recall20"] += recalled / found;
  by_node_["ndcg20"] += gains / best_gains;

  nodes_ += 1;
}

void RankSums::add_misses(std::span<const double> misses, double candidates) {
  for (Index i = 0; i < std::ssize(misses); ++i) {
    const auto add = [&](EdgeSums& sums) {
      sums.edges += misses[i];
      sums.ranks += misses[i] * candidates;
    };
    add(all_);
    if (misses[i] > 0 && i + 1 < std::ssize(misses)) add(of_relation_[i]);
  }
}

void RankSums::EdgeSums::add(double rank) {
  edges += 1;
  ranks += rank;
  reciprocals += 1 / rank;
  hits = {hits[0] + (rank <= 1 ? 1 : 0), hits[1] + (rank <= 3 ? 1 : 0), hits[2] + (rank <= 10 ? 1 : 0)};
}

RankSums::Means RankSums::EdgeSums::means(bool of_triples) const {
  if (edges == 0) return {};
  Means means{{"rank", ranks / edges}, {"mrr", reciprocals / edges}, {"hits10", hits[2] / edges}};
  if (of_triples) means.insert({{"hits1", hits[0] / edges}, {"hits3", hits[1] / edges}});
  return means;
}

RankSums::Means RankSums::means() const {
  Means means = all_.means(!of_relation_.empty());
  for (const auto& [name, sum] : by_node_) means[name] = sum / nodes_;
  return means;
}

std::map<std::string, RankSums::Means> RankSums::by_relation(const std::vector<std::string>& names) const {
  std::map<std::string, Means> all;
  for (const auto& [relation, sums] : of_relation_)
    (all[names[relation]] = sums.means(true))["triples"] = sums.edges / 2;
  return all;
}

}  // namespace krein
