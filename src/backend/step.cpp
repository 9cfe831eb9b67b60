#include "backend/step.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/team.hpp"
#include "kernel/vector.hpp"
#include "kernel/vectorized.hpp"

namespace krein {
namespace {

/// A table's weight decay penalises the squared length of the two rows of each observed pair, and as much again shared
/// among the negatives, so that its strength depends neither on their number nor on the batch.
void add_decay(auto loops, const Block& block, float decay, Rows rows, View<float> d_rows) {
  const auto add = [&](Index slot, float weight) {
    loops.each(d_rows.cols,
               [factor = decay * weight, y = rows[slot], d_y = &d_rows(slot, 0)](Index k) { d_y[k] += factor * y[k]; });
  };
  const Index anchors = std::ssize(block.anchors);
  for (Index i = 0; i < anchors; ++i) add(i, block.anchor_weights[i]);
  for (Index i = 0; i < block.partners; ++i) add(anchors + i, block.anchor_weights[i]);
  const Range rest{anchors + block.partners, d_rows.rows};
  const float total = std::reduce(block.anchor_weights.begin(), block.anchor_weights.end());
  const bool are_unequal = !block.corrections.empty() && block.relations.empty();
  for (Index i = rest.begin; i < rest.end; ++i)
    add(i, (are_unequal ? std::exp(block.corrections[i - anchors]) : 1) * total / static_cast<float>(rest.size()));
}

}  // namespace

Step::Step(Tower& tower) : tower_(tower) {
  if (tower.relations) relations_.emplace(*tower.relations, tower.shape.width);
  workers_.for_each([&](Worker& worker) { worker.objective = make_objective(*tower.similarity, tower.spec.loss); });
}

void Step::expect(Index step, const Batch& batch) { tower_.encoder->expect(list_slots(step, batch).all); }

void Step::forget() {
  tower_.encoder->forget();
  coming_.clear();
}

std::vector<Parameter*> Step::parameters() const {
  std::vector<Parameter*> all;
  tower_.encoder->list_parameters(all);
  if (tower_.labels) all.push_back(&tower_.labels->weights());
  if (tower_.relations) all.push_back(&tower_.relations->parameter());
  if (tower_.lambda) all.push_back(tower_.lambda.get());
  return all;
}

double Step::gradient(Index step, const Batch& batch) {
  LabelLoss* const labels = tower_.labels.get();
  coming_.release();
  if (coming_.size() == 0) {
    list_slots(step, batch);
  } else if (labels != nullptr) {
    labels->draw(step);  // which has gone on to later steps
  }
  const auto& [all_slots, block_starts] = coming_.take();
  const std::span<const Index> starts = block_starts;
  rows_.resize(all_slots.size());
  d_rows_.resize(std::ssize(all_slots), tower_.shape.width);
  tower_.encoder->forward(step, all_slots, rows_);
  if (relations_) relations_->forward(batch, starts, rows_);

  const float row_decay = tower_.row_decay();
  workers_.for_each([&](Worker& worker) {
    worker.d_lambda.assign(tower_.similarity->lambda.size(), 0);
    worker.loss = 0;
  });
  parallel_for(std::ssize(batch), [&](Index block, int thread) {
    Worker& worker = workers_[thread];
    const Range slots{starts[block], starts[block + 1]};
    const Rows rows = std::span(rows_).subspan(slots.begin, slots.size());
    worker.loss += worker.objective->evaluate(batch[block], rows, d_rows_.slice(slots), worker.d_lambda);
    if (row_decay > 0) {
      kernel::vectorized(d_rows_.cols,
                         [&](auto loops) { add_decay(loops, batch[block], row_decay, rows, d_rows_.slice(slots)); });
    }
    attend();
  });
  for (Parameter* parameter : parameters()) parameter->advance();

  const Range labelled{starts.back(), d_rows_.rows};
  double loss =
      labels != nullptr ? labels->evaluate(std::span(rows_).subspan(labelled.begin), d_rows_.slice(labelled)) : 0;
  if (relations_) relations_->backward(d_rows_);
  tower_.encoder->backward(d_rows_);
  workers_.for_each([&](const Worker& worker) { loss += worker.loss; });
  return loss;
}

void Step::update(Index step, double rate_share) {
  tower_.encoder->update(step, rate_share);
  if (relations_) relations_->update(step, rate_share);
  coming_.release();
  const Update adam{step, rate_share * tower_.adam_rate(), 0};
  if (tower_.labels) tower_.labels->weights().update(adam);
  if (!tower_.lambda) return;
  const kernel::Out d_lambda = tower_.lambda->gradient().flat();
  std::ranges::fill(d_lambda, 0.0F);
  workers_.for_each([&](const Worker& worker) { kernel::blend(d_lambda, 1, d_lambda, 1, worker.d_lambda); });
  tower_.lambda->update(adam);
  tower_.refresh();
}

const Step::Slots& Step::list_slots(Index step, const Batch& batch) {
  Slots& slots = coming_.push();
  Buffer<Index>& starts = slots.block_starts;
  starts.assign(1, 0);
  for (const Block& block : batch) {
    starts.push_back(starts.back() + std::ssize(block.anchors) + std::ssize(block.others));
    const Index pairs = block.observed.entries() + (std::ssize(block.anchors) * block.negatives.count);
    scoring_flops_ += 6 * static_cast<double>(pairs * tower_.similarity->shape.lifted);
  }
  const std::span<const Node> labelled = tower_.labels ? tower_.labels->draw(step) : std::span<const Node>();
  slots.all.resize(starts.back() + labelled.size());
  const auto list = [shape = tower_.shape](std::span<const Node> nodes, bool are_targets, Node* next) {
    return std::ranges::transform(nodes, next, [=](Node node) { return shape.slot(node, are_targets); }).out;
  };
  parallel_for(std::ssize(batch), [&](Index block, int /*thread*/) {
    list(batch[block].others, true, list(batch[block].anchors, false, slots.all.data() + starts[block]));
  });
  list(labelled, false, slots.all.data() + starts.back());
  return slots;
}

}  // namespace krein
