#pragma once

#include "core/parallel.hpp"
#include "sample/batch.hpp"
#include "sample/exclusion.hpp"
#include "sample/negatives.hpp"
#include "sample/spec.hpp"

namespace krein {

/// Each rank draws an equal number of its own edges, without replacement within a pass, and negatives from all ranks.
/// Its pairs are weighted by its share of the edges, so the expected gradient is that of one process however uneven
/// the parts are.
class EdgeSampler final : public Sampler {
 public:
  /// Where a rank holds whole communities, its own nodes are its anchors' hardest negatives, and chance brings too few
  /// of them. `favours_own` draws more of those instead of reusing the others, and corrects the softmax for it.
  EdgeSampler(const Comm& comm, const SamplerSpec& spec, const Dataset& dataset, bool favours_own = false);

  void draw(Index step, Batch& batch) override;

  /// For each owned node, the columns of `Exposure`.
  Matrix<float> exposure() const;

  /// For a back end that draws the same batches itself.
  formula::EdgeTables tables() const;

 private:
  using Stratum = formula::Stratum;

  /// What stays the same about a block from step to step.
  struct Plan {
    Stratum stratum;
    Range items;      ///< among the stratum's draws
    Range negatives;  ///< among those of the step
  };

  void plan_blocks(const Stratum& stratum);
  void shape(const Plan& plan, Block& block) const;

  /// Calls `take(i, position)` for each of the block's negatives.
  template <class Take>
  void draw_negatives(Index step, const Plan& plan, const Take& take) const;

  /// Asks the owners about the negatives of this step and the next few, since each asking makes all ranks wait.
  void ask_from(Index step);
  void draw_edges(Index step, const Plan& plan, Block& block, Buffer<double>& positions) const;
  void exclude(Block& block, NegativeSet& negatives) const;

  struct Scratch {
    Buffer<double> positions;
    NegativeSet negatives;
  };

  SamplerSpec spec_;
  const Dataset& dataset_;
  Cumulative anchors_;
  Buffer<float> shares_;
  NegativeSampler negative_sampler_;
  std::vector<Stratum> strata_;
  std::vector<Plan> plans_;
  Index steps_at_once_;
  Range asked_steps_;
  Matrix<double> negative_positions_;  ///< a row for each of those, as has the next
  Matrix<Node> negatives_;
  PerThread<Scratch> scratch_;
};

/// How often training shows a node, which a score must be corrected for to become a probability or a count.
struct Exposure {
  static constexpr Index kAsAnchor = 0;    ///< in proportion to this
  static constexpr Index kPerWeight = 1;   ///< the same, over its weighted out-degree
  static constexpr Index kAsNegative = 2;  ///< with this chance in each draw
  static constexpr Index kColumns = 3;
};

}  // namespace krein
