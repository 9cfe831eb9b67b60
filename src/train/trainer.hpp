#pragma once

#include <functional>

#include "eval/metrics.hpp"
#include "sample/batch.hpp"
#include "train/schedule.hpp"
#include "train/step.hpp"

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
struct Report {
  Index step;
  double loss;  ///< for an edge, or a position of a walk
  double rate;
  Metrics valid;
};

/// What is to follow a step. Clocks and signals differ between ranks, so these travel with the sum of the loss.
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
  Traffic traffic;
};

/// Takes steps, validates, and decides when to stop.
class Trainer {
 public:
  /// If validation data is to rejoin the training, it moves from `held` into `dataset` on the way.
  Trainer(const Comm& comm, const Settings& settings, Dataset& dataset, HeldOut& held, Similarity& similarity,
          const Placement* placement = nullptr);

  bool is_done() const { return progress_.step >= progress_.schedule.end; }

  /// One step; and the validation after it, with its report, if one is due. Collective.
  std::optional<Report> advance();

  /// Puts back the weights that validated best, unless the last ones have learned from the validation data too.
  /// Returns the step that they are from.
  Index select();

  /// This rank's before a step, and any rank's after it.
  Votes& votes() { return votes_; }

  const Progress& progress() const { return progress_; }
  const Effort& effort() const { return effort_; }
  Step& step() { return step_; }

  /// See `Exposure`; no columns for walks. No step may follow. Collective.
  Matrix<float> exposure();

  /// The whole state, with the best weights so far under "best/". To resume, fill these and call `restore`. Collective.
  Tensors tensors();
  void restore(const Progress& progress);

 private:
  void make_sampler();
  void take_step();
  Metrics validate();
  void judge(const Metrics& valid);
  void rejoin();
  void copy_best(bool save);

  Comm comm_;
  const Settings& settings_;
  Dataset& dataset_;
  HeldOut& held_;
  Similarity& similarity_;
  const Placement* placement_;
  Dataset placed_;  ///< the edges in its numbering
  Step step_;
  std::unique_ptr<Sampler> sampler_;
  Batch batch_;
  Question question_;
  std::vector<Matrix<float>> best_weights_;  ///< one for each weight tensor, if they are kept
  Progress progress_;
  Votes votes_;
  Effort effort_;
};

}  // namespace krein
