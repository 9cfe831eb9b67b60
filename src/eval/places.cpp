#include "eval/places.hpp"

#include <algorithm>
#include <cmath>

#include "core/footprint.hpp"

namespace krein {

void Places::add(std::span<const Node> wanted, const SparseRows* lists, Index row, SparseRows& unlisted) {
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

void RankSums::add(const Places& listed, std::span<const Index> offsets, std::span<const kernel::Tally> tallies,
                   std::span<const Index> rivals) {
  std::vector<kernel::Tally> ahead;
  auto next = listed.ahead.begin();
  for (size_t query = 0; query < rivals.size(); ++query) {
    ahead.assign(next, next + listed.edges[query]);
    next += listed.edges[query];
    kernel::Tally sum{listed.rivals[query], listed.rivals[query]};
    for (Index bar = offsets[query + 1] - 1; bar >= offsets[query]; --bar) {
      sum += tallies[bar];
      ahead.push_back(sum);
    }
    if (const Index all = listed.rivals[query] + rivals[query]; all > 0 && !ahead.empty()) add_query(ahead, all);
  }
}

void RankSums::add_query(std::span<const kernel::Tally> ahead, Index rivals) {
  constexpr double kTop = 20;
  const auto gain = [](double place) { return place <= kTop ? 1 / std::log2(1 + place) : 0; };
  double found = 0;
  double wrong = 0;
  double ranks = 0;
  double reciprocals = 0;
  double hits = 0;
  double precisions = 0;
  double recalled = 0;
  double gains = 0;
  double best_gains = 0;
  for (const kernel::Tally tally : ahead) {
    const double rank = 1 + real(tally.at_least);
    const double place = rank + found++;  // among the rivals and the edges together
    wrong += real(tally.above + tally.at_least) / 2;
    ranks += rank;
    reciprocals += 1 / rank;
    hits += rank <= 10 ? 1 : 0;
    precisions += found / place;
    recalled += place <= kTop ? 1 : 0;
    gains += gain(place);
    best_gains += gain(found);
  }
  by_edge_["rank"] += ranks;
  by_edge_["mrr"] += reciprocals;
  by_edge_["hits10"] += hits;
  by_node_["auc"] += 100 * (1 - (wrong / (found * real(rivals))));
  by_node_["map"] += precisions / found;
  by_node_["recall20"] += recalled / found;
  by_node_["ndcg20"] += gains / best_gains;
  edges_ += found;
  nodes_ += 1;
}

std::map<std::string, double> RankSums::means() const {
  std::map<std::string, double> means;
  for (const auto& [name, sum] : by_node_) means[name] = sum / nodes_;
  for (const auto& [name, sum] : by_edge_) means[name] = sum / edges_;
  return means;
}

}  // namespace krein
