#include "train/journal.hpp"

#include <nlohmann/json.hpp>

#include "core/log.hpp"
#include "io/graph_file.hpp"
#include "run/changes.hpp"
#include "run/export.hpp"
#include "train/finite.hpp"

namespace krein {

static void to_json(nlohmann::json& json, const Metrics& metrics) { json = to_json(metrics); }
static void from_json(const nlohmann::json& json, Metrics& metrics) { metrics = metrics_from(json); }

// These names are part of the checkpoint format. Doubles are written so that they read back to the same bits.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Schedule, warm_steps, cool_from, end, rejoin_at, level, is_cut)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Progress, step, schedule, loss_sum, loss_steps, best_step, best, stale, has_rejoined)

Journal::Journal(const Comm& comm, const Path& folder, Settings& settings) : comm_(comm), record_{.request = settings} {
  if (folder.empty()) return;
  stored_ = find_checkpoint(comm, folder_.emplace(comm, folder));
  if (!stored_) return;
  adopt_settings(stored_->record, folder, settings);
  record_.request = stored_->record.request;
  record_.metrics = stored_->record.metrics;
  record_.pinned = stored_->record.pinned;
}

void Journal::identify(const Dataset& dataset) {
  if (!folder_) return;
  record_.fingerprint = describe_data(comm_, dataset);
  if (stored_) require_same_data(stored_->record, paths().folder, record_.fingerprint);
}

Progress Journal::stored_progress() const { return nlohmann::json::parse(stored_->record.progress).get<Progress>(); }

bool Journal::has_new_budget(const Settings& settings) const {
  if (!settings.takes_steps()) return false;
  const Progress progress = stored_progress();
  return changes_budget(stored_->record, paths().folder, settings, progress.step, progress.schedule.end);
}

bool Journal::is_complete(const Settings& settings) const {
  return stored_ && !has_new_budget(settings) && stored_->has_results;
}

void Journal::begin(const Settings& settings, const Scaling& scaling, Trainer* trainer) {
  if (!folder_) return;
  record_.settings = settings;
  record_.scaling = scaling;
  if (stored_ && trainer != nullptr) restore(*trainer);
  if (stored_ && stored_->has_results) folder_->keep_results();
  folder_->begin(settings, record_.metrics);
  saved_at_ = job_seconds();
}

void Journal::restore(Trainer& trainer) {
  Progress progress = stored_progress();
  saved_step_ = progress.step;
  note("resuming from step {}, in {}", format_count(progress.step), stored_->file.string());
  const bool replans = has_new_budget(record_.settings);
  if (replans) {
    const Index before = progress.schedule.end;
    progress.schedule.replan(make_plan(record_.settings).budget);
    progress.stale = 0;
    note("the budget {} to {} steps{}", progress.schedule.end > before ? "rises" : "falls",
         format_count(progress.schedule.end),
         progress.has_rejoined ? "; the validation data has joined the training, so nothing will stop it early" : "");
  }
  read_tensors(comm_, *stored_, trainer.tensors());
  trainer.restore(progress);
  read_tensors(comm_, *stored_, trainer.tensors_ahead());
  // A final state is about to lose its manifest, and a new budget must outlast this job.
  if (stored_->is_final || replans) save_checkpoint(trainer);
}

void Journal::log(const StepReport& report) {
  Json row{{"step", report.step}, {"seconds", run_seconds()}, {"loss", report.loss}, {"rate", report.rate}};
  if (!report.valid.values.empty()) row["valid"] = to_json(report.valid);
  const std::string line = row.dump() + '\n';
  record_.metrics += line;
  if (folder_) folder_->append_metrics(line);
}

void Journal::write_state(io::Hdf5Writer& file, const Progress& progress, const Tensors& tensors) {
  for (const Tensor& tensor : tensors) {
    require_finite(comm_, tensor.rows, fmt::format("{} at step {}", tensor.name, progress.step));
  }
  write_tensors(comm_, file, tensors);
  record_.progress = nlohmann::json(progress).dump();
  record_.seconds = run_seconds();
}

void Journal::save_checkpoint(Trainer& trainer) {
  if (!folder_) return;
  const Tensors tensors = trainer.tensors();
  save_checkpoint(trainer.progress(), tensors);
}

void Journal::save_checkpoint(const Progress& progress, const Tensors& tensors) {
  record_.summary.clear();
  folder_->add_checkpoint(progress.step, [&](const Path& path) {
    io::Hdf5Writer file(comm_, path);
    write_state(file, progress, tensors);
    write_record(file, record_);
    return file.commit();
  });
  saved_step_ = progress.step;
  saved_at_ = job_seconds();
}

void Journal::secure(Trainer& trainer) {
  constexpr double kBytesPerSecond = 3e8;
  constexpr double kBlink = 0.01;  // what the least checkpoint takes
  if (!folder_ || saved_step_ == trainer.progress().step) return;
  Tensors tensors = trainer.tensors();
  double bytes = 0;
  for (const Tensor& tensor : tensors)
    bytes += tensor.is_replicated && !comm_.is_root() ? 0 : bytes_of(tensor.rows.flat());
  const double seconds = comm_.sum(bytes) / kBytesPerSecond;

  // Writing may take a thirtieth of the time that it saves. A small state is kept even so: one rank can wait to see
  // whether it is needed, but several might not all learn of a failure.
  const bool is_small = seconds < kBlink;
  is_secured_ = comm_.any(kBlink + seconds < (job_seconds() - saved_at_) / 30) || (is_small && !comm_.is_alone());
  if (is_secured_) return save_checkpoint(trainer.progress(), tensors);
  if (!is_small) return;
  const auto copies = std::make_shared<std::vector<Matrix<float>>>();
  for (Tensor& tensor : tensors) tensor.rows = copies->emplace_back(tensor.rows);
  save_copy_ = [this, progress = trainer.progress(), tensors, copies] { save_checkpoint(progress, tensors); };
}

void Journal::rescue() {
  try {
    if (save_copy_) save_copy_();
  } catch (const std::exception& error) {
    note("the last steps could not be saved either: {}", error.what());
  }
}

void Journal::save_last_state(Trainer& trainer, const Model& model) {
  if (!folder_) return;
  Tensors tensors = trainer.tensors();
  if (!model.similarity->is_centred) std::erase_if(tensors, std::mem_fn(&Tensor::is_output));
  write_state(last_state_.emplace(comm_, paths().state()), trainer.progress(), tensors);
}

void Journal::save_results(const Model& model, const Dataset& dataset, const HeldOut& held) {
  if (!folder_) return;
  results_ = {{paths().graph(), io::write_graph_file(comm_, paths().graph(), dataset, held, model.keeps_features())},
              {paths().model(), save_model(comm_, model, paths().model())},
              {paths().embeddings(), export_hdf5(comm_, model, model.nodes, model.outputs, paths().embeddings())}};
}

void Journal::finish(const Json& summary) {
  record_.summary = summary.dump();
  if (!folder_) return;
  if (!last_state_) last_state_.emplace(comm_, paths().state());
  write_record(*last_state_, record_);
  results_.push_back({paths().state(), last_state_->commit()});
  folder_->append_metrics(record_.summary + '\n');
  folder_->finish(results_, is_secured_);
}

}  // namespace krein
