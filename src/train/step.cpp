#include "train/step.hpp"

#include <numeric>

#include "core/random.hpp"
#include "model/feature_encoder.hpp"
#include "model/gcn_encoder.hpp"
#include "model/table.hpp"
#include "plan/plan.hpp"

namespace krein {
namespace {

/// A table's own rate is Adagrad's, far too large for Adam.
constexpr double kAdamRateWithTable = 3e-3;

std::unique_ptr<Encoder> make_encoder(const Comm& comm, const Settings& settings, const Dataset& dataset,
                                      OutputShape shape, Manifold manifold, const Placement* placement) {
  if (*settings.model.encoder == "table")
    return std::make_unique<Table>(comm, dataset.nodes.partition, shape, manifold, settings.seed,
                                   settings.train.precision.is("bf16"), placement);
  if (*settings.model.encoder == "gcn") return std::make_unique<GcnEncoder>(comm, settings, dataset, shape);
  return std::make_unique<FeatureEncoder>(comm, settings, dataset, shape);
}

/// A network starts from the paper's lambda, uniform in (0, 1/K). A table's rows start small, so it keeps ones.
Matrix<float> first_lambda(const Settings& settings, const Similarity& similarity) {
  Matrix<float> lambda(View<const float>(similarity.lambda.data(), 1, std::ssize(similarity.lambda)));
  Random random(settings.seed, Purpose::kInitial);
  if (*settings.model.encoder != "table") {
    for (float& weight : lambda.flat())
      weight = static_cast<float>(random.uniform() / static_cast<double>(lambda.cols));
  }
  return lambda;
}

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

Step::Step(const Comm& comm, const Settings& settings, const Dataset& dataset, Similarity& similarity,
           const Placement* placement)
    : settings_(settings),
      similarity_(similarity),
      shape_{similarity.shape.width, *settings.model.context ? 2 : 1},
      encoder_(make_encoder(comm, settings, dataset, shape_, similarity.shape.manifold, placement)) {
  if (similarity.learns_lambda) lambda_.emplace(comm, "lambda", first_lambda(settings, similarity));
  if (settings.loss.label_weight > 0) labels_.emplace(comm, settings, dataset, shape_.width);
  workers_.for_each([&](Worker& worker) { worker.objective = make_objective(similarity, loss_spec(settings.loss)); });
  refresh();
}

double Step::gradient(Index step, const Batch& batch) {
  list_slots(batch, labels_ ? labels_->draw(step) : std::span<const Node>());
  encoder_->forward(step, slots_, rows_);
  const auto row_decay = static_cast<float>(settings_.model.encoder.is("table") ? *settings_.train.weight_decay : 0);

  workers_.for_each([&](Worker& worker) {
    worker.d_lambda.assign(similarity_.lambda.size(), 0);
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
  double loss = labels_ ? labels_->evaluate(std::span(rows_).subspan(labelled.begin), d_rows_.slice(labelled)) : 0;

  encoder_->backward(d_rows_);
  workers_.for_each([&](const Worker& worker) { loss += worker.loss; });
  return loss;
}

void Step::update(Index step, double rate_share) {
  encoder_->update({step, rate_share * *settings_.train.rate, *settings_.train.weight_decay});
  const Update adam{step,
                    rate_share * (*settings_.model.encoder == "table" ? kAdamRateWithTable : *settings_.train.rate), 0};
  if (labels_) labels_->weights().update(adam);
  if (!lambda_) return;
  const kernel::Out d_lambda = lambda_->gradient().flat();
  std::ranges::fill(d_lambda, 0.0F);
  workers_.for_each([&](const Worker& worker) { kernel::blend(d_lambda, 1, d_lambda, 1, worker.d_lambda); });
  lambda_->update(adam);
  refresh();
}

void Step::dataset_changed() {
  encoder_->edges_changed();
  if (labels_) labels_->roles_changed();
}

void Step::list_slots(const Batch& batch, std::span<const Node> labelled) {
  block_starts_.assign(1, 0);
  for (const Block& block : batch) {
    block_starts_.push_back(block_starts_.back() + std::ssize(block.anchors) + std::ssize(block.others));
    const Index pairs = block.observed.entries() + (std::ssize(block.anchors) * block.negatives.count);
    scoring_flops_ += 6 * static_cast<double>(pairs * similarity_.shape.lifted);
  }
  slots_.resize(block_starts_.back() + labelled.size());
  auto next = slots_.begin();
  for (const Block& block : batch) {
    next = std::ranges::transform(block.anchors, next, [shape = shape_](Node node) {
             return shape.slot(node, false);
           }).out;
    next =
        std::ranges::transform(block.others, next, [shape = shape_](Node node) { return shape.slot(node, true); }).out;
  }
  std::ranges::transform(labelled, next, [shape = shape_](Node node) { return shape.slot(node, false); });
  rows_.resize(slots_.size());
  d_rows_.resize(std::ssize(slots_), shape_.width);
}

Tensors Step::tensors() {
  Tensors tensors;
  encoder_->list_tensors(tensors);
  if (lambda_) lambda_->list_tensors(tensors);
  if (labels_) labels_->weights().list_tensors(tensors);
  return tensors;
}

void Step::refresh() {
  if (lambda_) std::ranges::copy(lambda_->value().flat(), similarity_.lambda.begin());
}

}  // namespace krein
