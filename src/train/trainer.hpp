#pragma once

#include <functional>

#include "backend/backend.hpp"
#include "comm/exchange.hpp"
#include "core/team.hpp"
#include "eval/metrics.hpp"
#include "run/model.hpp"
#include "sample/batch.hpp"
#include "train/schedule.hpp"

namespace krein {

/// Where a run stands. With the tensors it is all that a checkpoint needs, and it is the same on every rank.
struct Progress {
  Index step = 0;  ///< those done
  Schedule schedule;
  double loss_sum = 0;  ///< since the last report
  Index loss_steps = 0;
  Index best_step = 0;  ///< 0 before any validation
  Metrics best;
  Index stale = 0;  ///< validations since the best
  bool has_rejoined = false;
};

/// A row of `metrics.jsonl`.
struct StepReport {
  Index step;
  double loss;  ///< for an edge, or a position of a walk
  double rate;
  Metrics valid;
};

/// What is to follow a step. Clocks and signals differ between ranks, so these travel with the sum of the loss.
/// That overlaps with the next step, so a vote may take effect one step late.
struct Votes {
  bool save = false;
  bool stop = false;
};

/// One rank's time in steps, and what they did.
struct Effort {
  Index steps = 0;
  double sample = 0;
  double compute = 0;
  double validate = 0;
  double flops = 0;
  Traffic traffic;
  SerialShare serial;  ///< of sampling and computing
};

/// Whether training keeps a copy of the weights that validated best. A table that goes on to learn from the validation
/// edges is never rolled back, which saves a second table.
bool keeps_best(const Model& model);

/// Takes a model's steps, validates, and decides when to stop.
class Trainer {
 public:
  /// Gives the model its first weights. If validation data is to rejoin the training, it moves from `held` into
  /// `dataset` on the way.
  Trainer(const Comm& comm, Model& model, Dataset& dataset, HeldOut& held, const Placement* placement = nullptr);

  bool is_done() const { return progress_.step >= progress_.schedule.end; }

  /// One step; and the validation after it, with its report, if one is due. Collective.
  std::optional<StepReport> advance();

  /// Puts back the weights that validated best, and calibrates, unless the model has learned from that data too.
  /// Returns the step that they are from.
  Index select();

  /// This rank's before a step, and any rank's after it.
  Votes& votes() { return votes_; }

  const Progress& progress() const { return progress_; }
  Effort effort() const;

  /// Those that the ranker was fitted with, unless the graph has changed since.
  std::shared_ptr<const Paths> paths() const { return paths_; }

  /// To be called after writing to the model's weights.
  void weights_changed();

  /// The whole state, with the best weights so far under "best/". To resume, fill these and call `restore`. Collective.
  Tensors tensors();
  void restore(const Progress& progress);

  /// Those of the tensors that only a job with the same ranks may find, to fill after `restore`. Collective.
  Tensors tensors_ahead();

 private:
  /// The sum over towers of the loss that `work(backend)` returns, for each of the tower's samples.
  template <class Work>
  double mean_loss(const Work& work);
  void add_loss(double loss, Index step);

  /// Waits for the sums of a step that are on their way, adds its loss, and returns its votes.
  Votes count_tally();

  void take_step();
  void synchronize();
  bool validates() const { return comm_.any(!task_.queries.empty()); }
  Metrics validate();
  void judge(const Metrics& valid);
  void calibrate();
  void rejoin();
  void copy_best(bool save);

  Comm comm_;
  Model& model_;
  const Plan& plan_;
  Dataset& dataset_;
  HeldOut& held_;
  std::vector<std::unique_ptr<Backend>> backends_;  ///< one for each tower
  RankingTask task_;
  std::vector<Matrix<float>> best_weights_;  ///< one for each weight tensor, if they are kept
  std::optional<Metrics> best_valid_;        ///< of those, if this job measured it
  std::optional<Metrics> valid_;             ///< the same for the present weights
  std::shared_ptr<const Paths> paths_;
  Progress progress_;
  Votes votes_;
  Exchange tally_;
  std::optional<Index> tallied_step_;  ///< while that travels
  bool is_prompt_ = true;              ///< whether the next step waits for its own tally
  Effort effort_;
};

}  // namespace krein
