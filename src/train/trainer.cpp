#include "train/trainer.hpp"

#include <array>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/stopwatch.hpp"
#include "eval/protocol.hpp"
#include "graph/split.hpp"
#include "sample/edges.hpp"
#include "sample/walks.hpp"
#include "train/divergence.hpp"

namespace krein {
namespace {

Tensors weights_of(Tensors tensors) {
  std::erase_if(tensors, [](const Tensor& tensor) { return !tensor.is_weight; });
  return tensors;
}

double seconds_of(const Traffic& traffic) { return traffic.wait_seconds + traffic.transfer_seconds; }

}  // namespace

Trainer::Trainer(const Comm& comm, const Settings& settings, Dataset& dataset, HeldOut& held, Similarity& similarity,
                 const Placement* placement)
    : comm_(comm),
      settings_(settings),
      dataset_(dataset),
      held_(held),
      similarity_(similarity),
      placement_(placement),
      step_(comm, settings, dataset, similarity, placement),
      question_(question_for(comm, settings, dataset, held, Role::kValid, *settings.validate.queries)),
      progress_{.schedule = Schedule::planned(settings)} {
  make_sampler();
  // A table that goes on to learn from the validation edges is never rolled back, which saves a second table.
  const bool rolls_back = !*settings.split.rejoin || *settings.model.encoder != "table";
  if (rolls_back && comm.any(!question_.queries.empty())) {
    for (const Tensor& tensor : weights_of(step_.tensors())) best_weights_.emplace_back(tensor.rows);
  }
}

void Trainer::make_sampler() {
  sampler_.reset();
  batch_.clear();
  placed_ = {};
  if (placement_ != nullptr) placed_ = placement_->renumbered(dataset_);
  if (settings_.walks()) {
    sampler_ = std::make_unique<WalkSampler>(comm_, settings_, dataset_);
  } else {
    sampler_ = std::make_unique<EdgeSampler>(comm_, settings_, placement_ != nullptr ? placed_ : dataset_);
  }
}

std::optional<Report> Trainer::advance() {
  Progress& progress = progress_;
  if (*settings_.split.rejoin && !progress.has_rejoined && progress.step >= progress.schedule.rejoin_at) {
    note("step {}: the validation {} join the training", format_count(progress.step), *settings_.split.kind);
    rejoin();
  }
  const double rate = *settings_.train.rate * progress.schedule.rate_share(progress.step);
  take_step();
  if (progress.step % *settings_.validate.every != 0 && !is_done()) return std::nullopt;

  Report report{progress.step, progress.loss_sum / static_cast<double>(progress.loss_steps), rate, validate()};
  progress.loss_sum = 0;
  progress.loss_steps = 0;
  if (!report.valid.values.empty()) judge(report.valid);
  return report;
}

void Trainer::take_step() {
  const Traffic before = comm_.traffic();
  Stopwatch watch;
  sampler_->draw(progress_.step, batch_);
  const double sampling_messages = seconds_of(comm_.traffic());
  effort_.sample += watch.lap() - (sampling_messages - seconds_of(before));

  std::array sums{step_.gradient(progress_.step, batch_), votes_.save ? 1.0 : 0.0, votes_.stop ? 1.0 : 0.0};
  comm_.all_reduce(std::span<double>(sums));
  votes_ = {sums[1] > 0, sums[2] > 0};
  const double loss = sums[0];
  if (!std::isfinite(loss)) {
    throw Divergence(
        fmt::format("the loss is not finite at step {}; lower train.rate (now {}), or scale the features or weights",
                    progress_.step + 1, *settings_.train.rate));
  }
  step_.update(progress_.step, progress_.schedule.rate_share(progress_.step));

  const Traffic& after = comm_.traffic();
  effort_.compute += watch.lap() - (seconds_of(after) - sampling_messages);
  effort_.traffic.wait_seconds += after.wait_seconds - before.wait_seconds;
  effort_.traffic.transfer_seconds += after.transfer_seconds - before.transfer_seconds;
  effort_.traffic.bytes_sent += after.bytes_sent - before.bytes_sent;
  ++effort_.steps;
  progress_.loss_sum += loss / static_cast<double>(settings_.samples_per_step());
  ++progress_.loss_steps;
  ++progress_.step;
}

Metrics Trainer::validate() {
  const Timed timed(effort_.validate);
  if (!comm_.any(!question_.queries.empty())) return {};
  return measure(comm_, embedding_of(settings_, similarity_, dataset_.nodes.partition, step_.encoder().encode_owned()),
                 question_);
}

void Trainer::judge(const Metrics& valid) {
  Progress& progress = progress_;
  const std::string& metric = *settings_.validate.metric;
  const double sign = Metrics::higher_is_better(metric) ? 1 : -1;
  if (progress.best_step == 0 || sign * valid.values.at(metric) > sign * progress.best.values.at(metric)) {
    progress.best_step = progress.step;
    progress.best = valid;
    progress.stale = 0;
    copy_best(true);
    return;
  }
  const bool is_warm = progress.step > progress.schedule.warm_steps;
  if (!is_warm || ++progress.stale != settings_.validate.patience || progress.schedule.is_cut || is_done()) return;
  // What came after the best only overfitted, so the cooldown starts from there, for half as long as that took.
  copy_best(false);
  const bool cools = *settings_.train.cooldown > 0 || *settings_.split.rejoin;
  progress.schedule.cut(progress.step,
                        cools ? divide_up(best_weights_.empty() ? progress.step : progress.best_step, 2) : 0);
  note("step {}: no better {} since step {}, so the run ends at step {}", format_count(progress.step), metric,
       format_count(progress.best_step), format_count(progress.schedule.end));
}

void Trainer::rejoin() {
  sampler_.reset();
  krein::rejoin(dataset_, held_);
  question_.queries.clear();
  progress_.has_rejoined = true;
  step_.dataset_changed();
  make_sampler();
}

void Trainer::copy_best(bool save) {
  const Tensors weights = weights_of(step_.tensors());
  for (size_t i = 0; i < best_weights_.size(); ++i) {
    save ? best_weights_[i].copy_from(weights[i].rows) : weights[i].rows.copy_from(best_weights_[i]);
  }
  step_.refresh();
}

Index Trainer::select() {
  if (progress_.has_rejoined || progress_.best_step == 0) return progress_.step;
  copy_best(false);
  return progress_.best_step;
}

Matrix<float> Trainer::exposure() {
  sampler_.reset();
  if (settings_.walks()) return {dataset_.edges.rows(), 0};
  return EdgeSampler(comm_, settings_, dataset_).exposure();
}

Tensors Trainer::tensors() {
  Tensors tensors = step_.tensors();
  const Tensors weights = weights_of(tensors);
  for (size_t i = 0; i < best_weights_.size(); ++i) {
    tensors.push_back(
        {"best/" + weights[i].name, best_weights_[i], false, weights[i].is_replicated, weights[i].first_row});
  }
  return tensors;
}

void Trainer::restore(const Progress& progress) {
  if (progress.has_rejoined) rejoin();
  progress_ = progress;
  step_.refresh();
}

}  // namespace krein
