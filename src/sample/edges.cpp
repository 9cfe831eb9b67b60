#include "sample/edges.hpp"

#include <cmath>
#include <numeric>

#include "core/team.hpp"
#include "sample/strata.hpp"

namespace krein {
namespace {

/// The rows of a block, with their lifts and gradients, should fit a core's cache.
constexpr Index kSlotsPerBlock = 384;

double own_share(const formula::Stratum& stratum) { return stratum.near.length / stratum.negatives.length; }

/// All but one in `reuse` of the other ranks' negatives give way to this rank's own.
void favour_own(const SamplerSpec& spec, formula::Stratum& stratum) {
  const double share = own_share(stratum);
  const Index others = std::lround(static_cast<double>(spec.negatives) * (1 - share) / static_cast<double>(spec.reuse));
  if (stratum.reused == 0 || share <= 0 || others == 0 || others == spec.negatives) return;
  stratum.favoured = spec.negatives - others;
  stratum.reused = 0;
}

Index steps_at_once(const Comm& comm, const SamplerSpec& spec) {
  constexpr Index kMostSteps = 32;
  constexpr Index kMostNegatives = Index{1} << 18U;
  const Index negatives = divide_up(divide_up(spec.batch, comm.size()), spec.group) * spec.negatives;
  return std::clamp<Index>(kMostNegatives / (negatives + 1), 1, kMostSteps);
}

}  // namespace

EdgeSampler::EdgeSampler(const Comm& comm, const SamplerSpec& spec, const Dataset& dataset, bool favours_own)
    : spec_(spec),
      dataset_(dataset),
      negative_sampler_(comm, dataset, spec.power),
      steps_at_once_(steps_at_once(comm, spec)) {
  const SparseRows& edges = dataset.edges;
  Buffer<double> masses(edges.rows());
  for (Index row = 0; row < edges.rows(); ++row) {
    const double degree = spec_.observes_weights ? static_cast<double>(edges.degree(row)) : edges.row_sum(row);
    masses[row] = degree > 0 ? std::pow(degree, 1 - spec.balance) : 0;
  }
  anchors_ = Cumulative(masses);
  if (!spec_.observes_weights) shares_ = running_shares(edges);

  const StratifiedDraws quotas(comm, spec.batch, anchors_.total());
  const Range owned = dataset.nodes.owned();
  for (int type = 0; type < dataset.nodes.types.count(); ++type) {
    const Range rows = (owned & dataset.nodes.of_type(type)) - owned.begin;
    const double mass = anchors_.start(rows.end) - anchors_.start(rows.begin);
    if (mass == 0) continue;
    const auto [draws, weight] = quotas.of(mass);
    strata_.push_back({spec.seed,
                       owned.begin + rows.begin,
                       edges.offsets[rows.end] - edges.offsets[rows.begin],
                       draws,
                       weight,
                       {anchors_.start(rows.begin), anchors_.start(rows.end)},
                       negative_sampler_.stretch(dataset.nodes.types.partner(type)),
                       negative_sampler_.own_stretch(dataset.nodes.types.partner(type)),
                       comm.is_alone() || spec.reuse == 1 ? 0 : spec.reuse * spec.negatives});
    if (favours_own) favour_own(spec, strata_.back());
    plan_blocks(strata_.back());
  }
}

formula::EdgeTables EdgeSampler::tables() const {
  return {strata_.data(),
          std::ssize(strata_),
          anchors_.line(),
          shares_.empty() ? nullptr : shares_.data(),
          negative_sampler_.own_line(),
          negative_sampler_.is_uniform()};
}

void EdgeSampler::plan_blocks(const Stratum& stratum) {
  const Index group = spec_.group;
  const Index negatives = spec_.negatives;
  const Index groups = divide_up(stratum.draws, group);
  const Index blocks =
      std::min(groups, round_up(divide_up(groups * ((2 * group) + negatives), kSlotsPerBlock), thread_count()));
  for (Index block = 0; block < blocks; ++block) {
    const Range mine = Range{0, groups}.piece(block, blocks);
    const Index first = plans_.empty() ? 0 : plans_.back().negatives.end;
    plans_.push_back({stratum,
                      Range{0, stratum.draws} & Range{mine.begin * group, mine.end * group},
                      {first, first + (mine.size() * negatives)}});
  }
}

template <class Take>
void EdgeSampler::draw_negatives(Index step, const Plan& plan, const Take& take) const {
  const Index count = spec_.negatives;
  for (Index first = 0; first < plan.negatives.size(); first += count) {
    formula::NegativeDraws draws(plan.stratum, step, plan.negatives.begin + first);
    for (Index i = first; i < first + count; ++i) take(i, draws.next());
  }
}

void EdgeSampler::ask_from(Index step) {
  asked_steps_ = {step, step + steps_at_once_};
  negative_positions_.resize(steps_at_once_, plans_.empty() ? 0 : plans_.back().negatives.end);
  negatives_.resize(steps_at_once_, negative_positions_.cols);
  parallel_for(std::ssize(plans_), [&](Index index, int /*thread*/) {
    const Plan& plan = plans_[index];
    for (Index ahead = 0; ahead < steps_at_once_; ++ahead) {
      draw_negatives(step + ahead, plan, [&](Index i, double position) {
        negative_positions_(ahead, plan.negatives.begin + i) = position;
      });
    }
  });
  negative_sampler_.resolve(negative_positions_.flat(), negatives_.flat());
}

void EdgeSampler::draw(Index step, Batch& batch) {
  batch.resize(plans_.size());
  const bool must_ask = negative_sampler_.must_ask();
  if (must_ask && !asked_steps_.contains(step)) ask_from(step);

  parallel_for(std::ssize(plans_), [&](Index index, int thread) {
    const Plan& plan = plans_[index];
    Block& block = batch[index];
    if (block.anchors.empty()) shape(plan, block);
    draw_edges(step, plan, block, scratch_[thread].positions);
    Node* const negatives = block.others.data() + plan.items.size();
    if (must_ask) {
      copy_row(negatives_.columns(plan.negatives).row(step - asked_steps_.begin), negatives);
    } else {
      draw_negatives(step, plan, [&](Index i, double position) { negatives[i] = negative_sampler_.node_at(position); });
    }
    exclude(block, scratch_[thread].negatives);
    attend();
  });
}

void EdgeSampler::shape(const Plan& plan, Block& block) const {
  const Index edges = plan.items.size();
  const Index group = spec_.group;
  const Index negatives = spec_.negatives;
  shape_pairs(block, edges, plan.negatives.size(), plan.stratum.weight);
  block.negatives = {.count = negatives,
                     .groups = divide_up(edges, group),
                     .members = group,
                     .first = edges,
                     .anchor_step = group,
                     .negative_step = negatives};
  const Index favoured = plan.stratum.favoured;
  if (favoured == 0) return;
  // In a softmax, the log of a negative's importance weight is added to its score.
  const auto correction = [&](double share, Index count) {
    return static_cast<float>(std::log(share * static_cast<double>(negatives) / static_cast<double>(count)));
  };
  block.corrections.assign(edges, 0);
  for (Index i = 0; i < block.negatives.groups; ++i) {
    block.corrections.insert(block.corrections.end(), favoured, correction(own_share(plan.stratum), favoured));
    block.corrections.insert(block.corrections.end(), negatives - favoured,
                             correction(1 - own_share(plan.stratum), negatives - favoured));
  }
}

/// Each stage is a loop of its own, so that its cache misses overlap.
void EdgeSampler::draw_edges(Index step, const Plan& plan, Block& block, Buffer<double>& positions) const {
  const SparseRows& edges = dataset_.edges;
  const Index first_node = dataset_.nodes.owned().begin;
  const Index cells = plan.stratum.edges;
  const formula::EdgeTables from = tables();

  positions.resize(plan.items.size());
  for (Index i = 0; i < std::ssize(positions);) {
    const Index drawn = (step * plan.stratum.draws) + plan.items.begin + i;
    const formula::Pass pass(plan.stratum, drawn / cells);
    for (Index at = drawn % cells; at < cells && i < std::ssize(positions); ++at, ++i) positions[i] = pass.position(at);
  }
  for (Index i = 0; i < std::ssize(positions); ++i)
    block.anchors[i] = static_cast<Node>(from.anchors.find(positions[i]));
  for (Index i = 0; i < std::ssize(positions); ++i) {
    const Index row = block.anchors[i];
    const Index entry = formula::entry_at(edges.range(row), from.shares, from.anchors.fraction(row, positions[i]));
    block.anchors[i] = static_cast<Node>(first_node + row);
    block.others[i] = edges.columns[entry];
    if (spec_.observes_weights) block.observed.values[i] = edges.value(entry);
  }
}

void EdgeSampler::exclude(Block& block, NegativeSet& negatives) const {
  constexpr Index kRowsAhead = 4;
  const NegativeLayout& layout = block.negatives;
  const auto neighbors = [&](Index anchor) {
    return dataset_.edges.row(block.anchors[anchor] - dataset_.nodes.owned().begin);
  };
  block.excluded.clear();
  for (Index anchor = 0; anchor < std::ssize(block.anchors); ++anchor) {
    if (anchor % layout.members == 0) {
      negatives.assign(
          std::span(block.others).subspan(layout.first + (anchor / layout.members * layout.count), layout.count));
    }
    negatives.match({&block.anchors[anchor], 1}, anchor * layout.count, block.excluded);
    if (!spec_.excludes_neighbors) continue;
    if (anchor + kRowsAhead < std::ssize(block.anchors)) __builtin_prefetch(neighbors(anchor + kRowsAhead).data());
    negatives.match(neighbors(anchor), anchor * layout.count, block.excluded);
  }
}

Matrix<float> EdgeSampler::exposure() const {
  Matrix<float> exposure(dataset_.edges.rows(), Exposure::kColumns);
  for (Index row = 0; row < exposure.rows; ++row) {
    const double mass = anchors_.start(row + 1) - anchors_.start(row);
    exposure(row, Exposure::kAsAnchor) = static_cast<float>(mass);
    exposure(row, Exposure::kPerWeight) =
        static_cast<float>(mass > 0 && !spec_.observes_weights ? mass / dataset_.edges.row_sum(row) : 0);
    exposure(row, Exposure::kAsNegative) = static_cast<float>(negative_sampler_.probability(row));
  }
  return exposure;
}

}  // namespace krein
