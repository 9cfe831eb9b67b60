#include "sample/triples.hpp"

#include <algorithm>
#include <cmath>

#include "core/footprint.hpp"
#include "core/random.hpp"
#include "formula/losses.hpp"
#include "sample/strata.hpp"

namespace krein {

TripleSampler::TripleSampler(const Comm& comm, const SamplerSpec& spec, const Dataset& dataset)
    : spec_(spec), dataset_(dataset), rank_(comm.rank()), negative_sampler_(comm, dataset, 0) {
  std::vector<Index> stratum_of;
  for (const std::vector<int>& types : dataset.relations.tail_types) {
    stratum_of.push_back(std::ranges::find(strata_, types, &Stratum::types) - strata_.begin());
    if (stratum_of.back() == std::ssize(strata_)) strata_.push_back({types});
  }
  const SparseRows& triples = dataset.triples;
  for (Index row = 0; row < triples.rows(); ++row) {
    for (Index entry = triples.offsets[row]; entry < triples.offsets[row + 1]; ++entry) {
      const Relation relation = relation_of(triples, entry);
      strata_[stratum_of[relation]].triples.push_back(
          {static_cast<Node>(dataset.nodes.owned().begin + row), relation, triples.columns[entry]});
    }
  }
  std::erase_if(strata_, [](const Stratum& stratum) { return stratum.triples.empty(); });

  const StratifiedDraws quotas(comm, spec.batch, real(triples.entries()));
  for (Index index = 0; index < std::ssize(strata_); ++index) {
    Stratum& stratum = strata_[index];
    const StratifiedDraws::Quota quota = quotas.of(real(std::ssize(stratum.triples)));
    stratum.draws = quota.draws;
    stratum.weight = quota.weight;
    for (const int type : stratum.types) stratum.length += negative_sampler_.stretch(type).length;
    if (spec.corrects_scores) share_heads(stratum);
    plan_groups(index);
  }
  positions_.resize(groups_.empty() ? 0 : groups_.back().negatives.end);
  negatives_.resize(positions_.size());
}

void TripleSampler::share_heads(Stratum& stratum) const {
  const Nodes& nodes = dataset_.nodes;
  for (const Triple& triple : stratum.triples) {
    if (!std::ranges::binary_search(stratum.types, nodes.types.of(triple.head))) continue;
    stratum.head_shares.resize(nodes.owned().size(), 0);
    stratum.head_shares[triple.head - nodes.owned().begin] += 1;
  }
  for (float& share : stratum.head_shares) share /= static_cast<float>(stratum.triples.size());
}

void TripleSampler::plan_groups(Index stratum) {
  const Index draws = strata_[stratum].draws;
  const Index groups = divide_up(draws, spec_.group);
  for (Index group = 0; group < groups; ++group) {
    const Range items = Range{0, draws}.piece(group, groups);
    const Index heads = strata_[stratum].head_shares.empty() ? 0 : std::min(items.size(), spec_.negatives / 2);
    const Index first = groups_.empty() ? 0 : groups_.back().negatives.end;
    groups_.push_back({stratum, items, heads, {first, first + spec_.negatives - heads}});
  }
}

void TripleSampler::draw(Index step, Batch& batch) {
  batch.resize(groups_.size());
  parallel_for(std::ssize(groups_), [&](Index index, int /*thread*/) { draw_negatives(step, groups_[index]); });
  negative_sampler_.resolve(positions_, negatives_);
  parallel_for(std::ssize(groups_), [&](Index index, int thread) {
    const Group& group = groups_[index];
    Block& block = batch[index];
    if (block.anchors.empty()) shape(group, block);
    draw_triples(step, group, block);
    const auto rest = std::copy_n(block.anchors.begin(), group.heads, block.others.begin() + group.items.size());
    std::copy_n(negatives_.begin() + group.negatives.begin, group.negatives.size(), rest);
    if (group.heads > 0) correct(group, block);
    exclude(block, scratch_[thread]);
  });
}

void TripleSampler::draw_negatives(Index step, const Group& group) {
  const Stratum& stratum = strata_[group.stratum];
  Random random(spec_.seed, Purpose::kNegatives, step, rank_, group.negatives.begin);
  for (Index i = group.negatives.begin; i < group.negatives.end; ++i) {
    double distance = random.uniform() * stratum.length;
    for (const int type : stratum.types) {
      const formula::Stretch stretch = negative_sampler_.stretch(type);
      if (distance >= 0 && stretch.length > 0) positions_[i] = stretch.at(distance);
      distance -= stretch.length;
    }
  }
}

void TripleSampler::shape(const Group& group, Block& block) const {
  const Index members = group.items.size();
  shape_pairs(block, members, spec_.negatives, strata_[group.stratum].weight);
  block.relations.resize(members);
  block.negatives = {.count = spec_.negatives, .groups = 1, .members = members, .first = members};
  block.own_negatives = group.heads;
}

/// Without replacement within a pass.
void TripleSampler::draw_triples(Index step, const Group& group, Block& block) const {
  const Stratum& stratum = strata_[group.stratum];
  const Index count = std::ssize(stratum.triples);
  for (Index i = 0; i < group.items.size();) {
    const Index drawn = (step * stratum.draws) + group.items.begin + i;
    const Permutation shuffled(count, Random(spec_.seed, Purpose::kEdges, rank_, group.stratum, drawn / count));
    for (Index at = drawn % count; at < count && i < group.items.size(); ++at, ++i) {
      const Triple& triple = stratum.triples[shuffled(at)];
      block.anchors[i] = triple.head;
      block.relations[i] = triple.relation;
      block.others[i] = triple.tail;
    }
  }
}

void TripleSampler::correct(const Group& group, Block& block) const {
  const Stratum& stratum = strata_[group.stratum];
  const Nodes& nodes = dataset_.nodes;
  const auto evenly = static_cast<float>(real(group.negatives.size()) / stratum.length);
  block.corrections.resize(block.others.size());
  std::ranges::transform(block.others, block.corrections.begin(), [&](Node node) {
    if (!nodes.owned().contains(node)) return -std::log(evenly);
    if (!std::ranges::binary_search(stratum.types, nodes.types.of(node))) return formula::kImpossible;
    return -std::log(evenly + (static_cast<float>(group.heads) * stratum.head_shares[node - nodes.owned().begin]));
  });
}

/// A head counts once among its own negatives, and the tail that was drawn never.
void TripleSampler::exclude(Block& block, NegativeSet& negatives) const {
  const Index count = block.negatives.count;
  negatives.assign(std::span(block.others).subspan(block.negatives.first));
  block.excluded.clear();
  for (Index i = 0; i < std::ssize(block.anchors); ++i) {
    if (i < block.own_negatives) {
      const Index first = std::ssize(block.excluded);
      negatives.match({&block.anchors[i], 1}, i * count, block.excluded);
      const bool is_possible = block.corrections[block.negatives.first + i] != formula::kImpossible;
      if (is_possible)
        block.excluded.erase(std::find(block.excluded.begin() + first, block.excluded.end(), (i * count) + i));
    }
    const Index row = block.anchors[i] - dataset_.nodes.owned().begin;
    negatives.match(spec_.excludes_neighbors ? tails_of(dataset_.triples, row, block.relations[i])
                                             : std::span<const Node>(&block.others[i], 1),
                    i * count, block.excluded);
  }
}

}  // namespace krein
