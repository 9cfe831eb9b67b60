#include "train/trainer.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/log.hpp"
#include "core/stopwatch.hpp"
#include "graph/split.hpp"
#include "train/calibration.hpp"
#include "train/divergence.hpp"
#include "train/memory.hpp"

namespace krein {
namespace {

Tensors weights_of(Tensors tensors) {
  std::erase_if(tensors, [](const Tensor& tensor) { return !tensor.is_weight; });
  return tensors;
}

}  // namespace

bool keeps_best(const Model& model) {
  return !model.plan.validation.rejoins || model.towers.every(&EncoderTraits::reads_features);
}

Trainer::Trainer(const Comm& comm, Model& model, Dataset& dataset, HeldOut& held, const Placement* placement)
    : comm_(comm),
      model_(model),
      plan_(model.plan),
      dataset_(dataset),
      held_(held),
      task_(ranking_task(comm, plan_.protocol, dataset, held, Role::kValid, plan_.validation.queries)),
      progress_{.schedule = Schedule::planned(plan_.budget)},
      tally_(comm) {
  const Headroom spare = spare_memory(comm, model, dataset, find_headroom(), placement != nullptr);
  for (Tower& tower : model.towers.all) {
    tower.begin(dataset, placement);
    backends_.push_back(make_backend(comm, plan_.device, tower, dataset, placement, spare));
  }
  if (keeps_best(model) && validates()) {
    for (const Tensor& tensor : weights_of(model.towers.tensors())) best_weights_.emplace_back(tensor.rows);
  }
}

std::optional<StepReport> Trainer::advance() {
  Progress& progress = progress_;
  if (plan_.validation.rejoins && !progress.has_rejoined && progress.step >= progress.schedule.rejoin_at) {
    calibrate();
    note("step {}: the validation data joins the training", format_count(progress.step));
    rejoin();
  }
  const double rate = plan_.towers.front().encoder.rate * progress.schedule.rate_share(progress.step);
  valid_.reset();
  take_step();
  if (progress.step % plan_.validation.every != 0 && !is_done()) return std::nullopt;

  synchronize();
  StepReport report{progress.step, progress.loss_sum / real(progress.loss_steps), rate, validate()};
  valid_ = report.valid;
  progress.loss_sum = 0;
  progress.loss_steps = 0;
  if (report.valid.values.contains(plan_.validation.metric)) judge(report.valid);
  return report;
}

template <class Work>
double Trainer::mean_loss(const Work& work) {
  double loss = 0;
  for (size_t i = 0; i < backends_.size(); ++i)
    loss += work(*backends_[i]) / real(plan_.towers[i].sampler.samples_per_step());
  return loss;
}

void Trainer::add_loss(double loss, Index step) {
  if (!std::isfinite(loss)) {
    Exchange::settle(comm_);
    throw Divergence(
        fmt::format("the loss is not finite at step {}; lower train.rate (now {}), or scale the features or weights",
                    step + 1, plan_.towers.front().encoder.rate));
  }
  progress_.loss_sum += loss;
}

Votes Trainer::count_tally() {
  if (!tallied_step_) return {};
  const std::span<const double> sums = tally_.arrivals<double>();
  add_loss(sums[0], *std::exchange(tallied_step_, std::nullopt));
  return {sums[1] > 0, sums[2] > 0};
}

void Trainer::take_step() {
  const Traffic before = comm_.traffic();
  const TeamTime team = team_time();
  const Stopwatch watch;
  const double share = progress_.schedule.rate_share(progress_.step);
  const std::array sums{mean_loss([&](Backend& backend) { return backend.step(progress_.step, share); }),
                        votes_.save ? 1.0 : 0.0, votes_.stop ? 1.0 : 0.0};
  votes_ = count_tally();
  std::ranges::copy(sums, tally_.stage<double>(std::ssize(sums)).begin());
  tally_.start_reducing(Reduce::kSum);
  tallied_step_ = progress_.step;
  if (std::exchange(is_prompt_, false) || comm_.is_alone() || !plan_.towers.front().encoder.overlaps)
    votes_ = count_tally();
  ++progress_.loss_steps;
  ++progress_.step;

  const Traffic& after = comm_.traffic();
  const double working = watch.seconds() - (after.seconds() - before.seconds());
  effort_.compute += working;
  effort_.serial.add(working, team);
  effort_.traffic.wait_seconds += after.wait_seconds - before.wait_seconds;
  effort_.traffic.transfer_seconds += after.transfer_seconds - before.transfer_seconds;
  effort_.traffic.bytes_sent += after.bytes_sent - before.bytes_sent;
  ++effort_.steps;
}

void Trainer::synchronize() {
  const Timed timed(effort_.compute);
  count_tally();  // a vote that still holds is cast again in the next step
  is_prompt_ = true;
  add_loss(comm_.sum(mean_loss([](Backend& backend) { return backend.synchronize(); })), progress_.step);
}

void Trainer::weights_changed() {
  model_.towers.refresh();
  for (const auto& backend : backends_) backend->weights_changed();
}

Effort Trainer::effort() const {
  Effort effort = effort_;
  for (const auto& backend : backends_) {
    effort.sample += backend->sampling_seconds();
    effort.flops += backend->flops();
  }
  effort.compute -= effort.sample;
  return effort;
}

Metrics Trainer::validate() {
  const Timed timed(effort_.validate);
  if (!validates()) return {};
  return measure(comm_, model_.embedding(dataset_.nodes.partition, model_.towers.encode_owned()), task_);
}

void Trainer::judge(const Metrics& valid) {
  Progress& progress = progress_;
  const std::string& metric = plan_.validation.metric;
  if (progress.best_step == 0 || Metrics::is_better(metric, valid, progress.best)) {
    progress.best_step = progress.step;
    progress.best = valid;
    progress.stale = 0;
    copy_best(true);
    return;
  }
  const bool is_warm = progress.step > progress.schedule.warm_steps;
  if (!is_warm || ++progress.stale != plan_.validation.patience || progress.schedule.is_cut || is_done()) return;

  // What came after the best only overfitted, so the cooldown starts from there, for half as long as that took.
  copy_best(false);
  const bool cools = plan_.budget.cooldown > 0 || plan_.validation.rejoins;
  progress.schedule.cut(progress.step,
                        cools ? divide_up(best_weights_.empty() ? progress.step : progress.best_step, 2) : 0);
  note("step {}: no better {} since step {}, so the run ends at step {}", format_count(progress.step), metric,
       format_count(progress.best_step), format_count(progress.schedule.end));
}

void Trainer::calibrate() {
  if (!validates()) return;
  synchronize();
  const Timed timed(effort_.validate);
  const Calibration fitted = fit_to_held_out(comm_, model_, dataset_, held_, valid_);
  paths_ = fitted.paths;
  for (const auto& [name, value] : fitted.metrics.values) progress_.best.values[name] = value;
  if (progress_.best_step == 0) progress_.best.queries = fitted.metrics.queries;
}

void Trainer::rejoin() {
  paths_.reset();
  krein::rejoin(dataset_, held_);
  task_ = task_.without_queries();
  progress_.has_rejoined = true;
  for (Tower& tower : model_.towers.all) tower.dataset_changed();
  for (const auto& backend : backends_) backend->dataset_changed();
}

void Trainer::copy_best(bool save) {
  if (best_weights_.empty()) return;
  const Tensors weights = weights_of(model_.towers.tensors());
  for (size_t i = 0; i < best_weights_.size(); ++i) {
    save ? best_weights_[i].copy_from(weights[i].rows) : weights[i].rows.copy_from(best_weights_[i]);
  }
  save ? best_valid_ = valid_ : valid_ = best_valid_;
  if (!save) weights_changed();
}

Index Trainer::select() {
  if (progress_.has_rejoined) return progress_.step;
  const bool rolls_back = progress_.best_step > 0 && !best_weights_.empty();
  if (rolls_back) copy_best(false);
  calibrate();
  return rolls_back ? progress_.best_step : progress_.step;
}

Tensors Trainer::tensors() {
  synchronize();
  Tensors tensors = model_.towers.tensors();
  const Tensors weights = weights_of(tensors);
  for (const auto& backend : backends_) backend->list_ahead(tensors);
  for (size_t i = 0; i < best_weights_.size(); ++i) {
    Tensor& best = tensors.emplace_back(weights[i]);
    best.name.insert(0, "best/");
    best.rows = best_weights_[i];
    best.is_weight = false;
  }
  if (plan_.has_ranker) std::ranges::copy(model_.ranker.tensors(), std::back_inserter(tensors));
  return tensors;
}

Tensors Trainer::tensors_ahead() {
  Tensors tensors;
  for (const auto& backend : backends_) {
    backend->look_ahead(progress_.step);
    backend->list_ahead(tensors);
  }
  Exchange::settle(comm_);
  return tensors;
}

void Trainer::restore(const Progress& progress) {
  if (progress.has_rejoined) rejoin();
  progress_ = progress;
  weights_changed();
}

}  // namespace krein
