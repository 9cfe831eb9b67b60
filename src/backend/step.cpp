#include "backend/step.hpp"

#include <algorithm>
#include <numeric>

#include "kernel/vector.hpp"

namespace krein {
namespace {

/// A table's weight decay penalises the squared length of the two rows of each observed pair, and as much again shared
/// among the negatives, so that its strength depends neither on their number nor on the batch.
void add_decay(const Block& block, float decay, Rows rows, View<float> d_rows) {
  const auto add = [&](Index slot, float weight) {
    kernel::blend(d_rows.row(slot), 1, d_rows.row(slot), decay * weight,
                  {rows[slot], static_cast<size_t>(d_rows.cols)});
  };
  const Index anchors = std::ssize(block.anchors);
  for (Index i = 0; i < anchors; ++i) add(i, block.anchor_weights[i]);
  for (Index i = 0; i < block.partners; ++i) add(anchors + i, block.anchor_weights[i]);
  const Range rest{anchors + block.partners, d_rows.rows};
  const float total = std::reduce(block.anchor_weights.begin(), block.anchor_weights.end());
  for (Index i = rest.begin; i < rest.end; ++i) add(i, total / static_cast<float>(rest.size()));
}

}  // namespace

Step::Step(Tower& tower) : tower_(tower) {
  workers_.for_each([&](Worker& worker) { worker.objective = make_objective(*tower.similarity, tower.spec.loss); });
}

double Step::gradient(Index step, const Batch& batch) {
  LabelLoss* const labels = tower_.labels.get();
  list_slots(batch, labels != nullptr ? labels->draw(step) : std::span<const Node>());
  tower_.encoder->forward(step, slots_, rows_);

  const float row_decay = tower_.row_decay();
  workers_.for_each([&](Worker& worker) {
    worker.d_lambda.assign(tower_.similarity->lambda.size(), 0);
    worker.loss = 0;
  });
  parallel_for(std::ssize(batch), [&](Index block, int thread) {
    Worker& worker = workers_[thread];
    const Range slots{block_starts_[block], block_starts_[block + 1]};
    const Rows rows = std::span(rows_).subspan(slots.begin, slots.size());
    worker.loss += worker.objective->evaluate(batch[block], rows, d_rows_.slice(slots), worker.d_lambda);
    if (row_decay > 0) add_decay(batch[block], row_decay, rows, d_rows_.slice(slots));
  });

  const Range labelled{block_starts_.back(), d_rows_.rows};
  double loss =
      labels != nullptr ? labels->evaluate(std::span(rows_).subspan(labelled.begin), d_rows_.slice(labelled)) : 0;
  tower_.encoder->backward(d_rows_);
  workers_.for_each([&](const Worker& worker) { loss += worker.loss; });
  return loss;
}

void Step::update(Index step, double rate_share) {
  tower_.encoder->update(step, rate_share);
  const Update adam{step, rate_share * tower_.adam_rate(), 0};
  if (tower_.labels) tower_.labels->weights().update(adam);
  if (!tower_.lambda) return;
  const kernel::Out d_lambda = tower_.lambda->gradient().flat();
  std::ranges::fill(d_lambda, 0.0F);
  workers_.for_each([&](const Worker& worker) { kernel::blend(d_lambda, 1, d_lambda, 1, worker.d_lambda); });
  tower_.lambda->update(adam);
  tower_.refresh();
}

void Step::list_slots(const Batch& batch, std::span<const Node> labelled) {
  const OutputShape shape = tower_.shape;
  block_starts_.assign(1, 0);
  for (const Block& block : batch) {
    block_starts_.push_back(block_starts_.back() + std::ssize(block.anchors) + std::ssize(block.others));
    const Index pairs = block.observed.entries() + (std::ssize(block.anchors) * block.negatives.count);
    scoring_flops_ += 6 * static_cast<double>(pairs * tower_.similarity->shape.lifted);
  }
  slots_.resize(block_starts_.back() + labelled.size());
  auto next = slots_.begin();
  const auto list = [&](std::span<const Node> nodes, bool are_targets) {
    next = std::ranges::transform(nodes, next, [=](Node node) { return shape.slot(node, are_targets); }).out;
  };
  for (const Block& block : batch) {
    list(block.anchors, false);
    list(block.others, true);
  }
  list(labelled, false);
  rows_.resize(slots_.size());
  d_rows_.resize(std::ssize(slots_), shape.width);
}

}  // namespace krein
