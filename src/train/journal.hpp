#pragma once

#include <functional>

#include "core/stopwatch.hpp"
#include "eval/format.hpp"
#include "run/checkpoint.hpp"
#include "run/model.hpp"
#include "train/trainer.hpp"

namespace krein {

/// What a run takes from its folder and leaves in it, in the order of the methods. Without a folder it keeps nothing.
/// Every call but the accessors is collective.
class Journal {
 public:
  /// If the folder holds a run, `settings` become those that continue it.
  Journal(const Comm& comm, const Path& folder, Settings& settings);

  bool has_folder() const { return folder_.has_value(); }
  const RunPaths& paths() const { return folder_->paths(); }

  /// What the run goes on from, if anything.
  const std::optional<Checkpoint>& stored() const { return stored_; }

  /// Of this job, and with those before it.
  double job_seconds() const { return watch_.seconds(); }
  double run_seconds() const { return (stored_ ? stored_->record.seconds : 0) + job_seconds(); }

  /// The rows of metrics.jsonl, once the run has finished.
  std::string history() const {
    return record_.metrics + (record_.summary.empty() ? stored_->record : record_).summary + '\n';
  }

  /// Takes the data as it was read. Fails unless it is the stored run's.
  void identify(const Dataset& dataset);

  /// Of `split_dataset`: at first those of the stored run.
  Buffer<Arc>& pinned() { return record_.pinned; }

  /// Whether the folder already has all that these resolved settings ask for.
  bool is_complete(const Settings& settings) const;

  /// Puts a trainer where the stored run stood, and starts writing. A direct method has no trainer.
  void begin(const Settings& settings, const Scaling& scaling, Trainer* trainer);

  void log(const StepReport& report);
  void save_checkpoint(Trainer& trainer);

  /// After the last step, so that a failure from here on loses nothing that is worth the time to save it.
  void secure(Trainer& trainer);

  /// On such a failure, saves what `secure` only kept in memory.
  void rescue();

  /// Takes what an extension of the run would need and the model lacks, before the trainer is spent.
  void save_last_state(Trainer& trainer, const Model& model);

  void save_results(const Model& model, const Dataset& dataset, const HeldOut& held);
  void finish(const Json& summary);

 private:
  Progress stored_progress() const;
  bool has_new_budget(const Settings& settings) const;
  void restore(Trainer& trainer);
  void save_checkpoint(const Progress& progress, const Tensors& tensors);
  void write_state(io::Hdf5Writer& file, const Progress& progress, const Tensors& tensors);

  Comm comm_;
  Stopwatch watch_;
  std::optional<RunFolder> folder_;
  std::optional<Checkpoint> stored_;
  RunRecord record_;
  Index saved_step_ = 0;
  double saved_at_ = 0;  ///< in this job's seconds
  bool is_secured_ = false;
  std::function<void()> save_copy_;
  std::optional<io::Hdf5Writer> last_state_;
  std::vector<WrittenFile> results_;
};

}  // namespace krein
