#include "model/classifier.hpp"

#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/passes.hpp"
#include "core/random.hpp"
#include "kernel/gemm.hpp"
#include "kernel/vector.hpp"

namespace krein {
namespace {

/// The bias of a class that no training node has. Its probability is exactly 0, so that it has no part in training.
constexpr float kAbsent = -1e4F;

/// Batches are padded to a multiple of this, so that their products take few shapes.
constexpr Index kRowUnit = 32;

/// A thread takes a multiple of so many rows of a product.
constexpr Index kShareUnit = 4;

/// Calls `work(rows, thread)` for ranges that cover so many rows.
template <class Work>
void in_bands(Index rows, const Work& work) {
  parallel_ranges(divide_up(rows, kShareUnit), [&](Range units, int thread) {
    work(Range{0, rows} & Range{units.begin * kShareUnit, units.end * kShareUnit}, thread);
  });
}

/// Turns logits into probabilities. Returns the part of the cross-entropy that does not depend on the labels.
float normalize(kernel::Out scores, bool multiple) {
  if (multiple) {
    float softplus = 0;
    for (float& score : scores) {
      softplus += std::max(score, 0.0F) + std::log1p(std::exp(-std::abs(score)));
      score = 1 / (1 + std::exp(-score));
    }
    return softplus;
  }
  const float most = kernel::maximum(scores);
  const float sum = kernel::exponentiate(scores, scores, most);
  kernel::scale(scores, 1 / sum, scores);
  return most + std::log(sum);
}

template <class Visit>
void each_training_row(Role last, const Dataset& dataset, const Visit& visit) {
  for (Index row = 0; row < dataset.labels.of_node.rows(); ++row) {
    if (dataset.roles[row] <= last) visit(dataset.labels.of_node.row(row));
  }
}

bool has_multiple_labels(const Comm& comm, Role last, const Dataset& dataset) {
  bool multiple = false;
  each_training_row(last, dataset, [&](std::span<const Node> labels) { multiple |= labels.size() > 1; });
  return comm.any(multiple);
}

/// Zeros, with biases that give each class its share of the labelled nodes.
Matrix<float> first_weights(const Comm& comm, Role last, const Dataset& dataset, Index width, bool multiple) {
  Matrix<float> weights(width + 1, std::ssize(dataset.labels.classes));
  std::vector<double> counts(weights.cols + 1);
  each_training_row(last, dataset, [&](std::span<const Node> labels) {
    for (const Node label : labels) ++counts[label];
    counts.back() += labels.empty() ? 0 : 1;
  });
  comm.all_reduce(std::span(counts));
  for (Index c = 0; c < weights.cols; ++c) {
    const double others = counts.back() + (multiple ? 1 - counts[c] : 0);
    weights(width, c) = counts[c] > 0 ? static_cast<float>(std::log(counts[c] / others)) : kAbsent;
  }
  return weights;
}

}  // namespace

Predictions Classifier::predict(Matrix<float> vectors) const {
  const auto to_scores = [this](kernel::In vector, kernel::Out scores) {
    const Index width = std::ssize(vector);
    copy_row(weights.row(width), scores.data());
    kernel::gemm(View<const float>(vector.data(), 1, width), weights.slice({0, width}),
                 {scores.data(), 1, weights.cols}, true);
    normalize(scores, multiple);
  };
  return {classes, std::move(vectors), multiple, to_scores};
}

void Classifier::save(io::Hdf5Writer& file) const {
  if (classes.empty()) return;
  file.write_names("classifier/classes", classes);
  file.write_root_list<Index>("classifier/multiple", std::array{Index{multiple}});
  file.write_root_rows<float>("classifier/weights", weights);
}

Classifier Classifier::load(const io::Hdf5Reader& file) {
  if (!file.has("classifier")) return {};
  Classifier stored{
      {}, file.read_list<Index>("classifier/multiple").at(0) != 0, file.read_rows<float>("classifier/weights")};
  const Strings names = file.read_strings("classifier/classes", {0, file.rows("classifier/classes")});
  for (Index i = 0; i < names.size(); ++i) stored.classes.emplace_back(names[i]);
  return stored;
}

LabelLoss::LabelLoss(const Comm& comm, const LabelSpec& spec, const Dataset& dataset, Index width)
    : comm_(comm),
      spec_(spec),
      dataset_(dataset),
      multiple_(has_multiple_labels(comm, spec.last_role, dataset)),
      weights_(comm, "classifier", first_weights(comm, spec.last_role, dataset, width, multiple_)) {
  roles_changed();
}

void LabelLoss::add_footprint(const LabelSpec& spec, const Dataset& dataset, Index width, Footprint& need) {
  // The weights with their gradient, moments and two copies; and the logits of a step.
  const double row = Footprint::kNumber * real(std::ssize(dataset.labels.classes));
  need.replicated += 6 * row * real(width + 1);
  need.batch += row * real(std::min(spec.batch, dataset.nodes.owned().size()));
}

void LabelLoss::roles_changed() {
  labelled_.clear();
  for (Index row = 0; row < dataset_.labels.of_node.rows(); ++row) {
    if (dataset_.roles[row] == Role::kTrain && dataset_.labels.of_node.degree(row) > 0)
      labelled_.push_back(static_cast<Node>(dataset_.nodes.owned().begin + row));
  }
  all_labelled_ = Partition(comm_, std::ssize(labelled_));
  if (all_labelled_.total() == 0) fail("loss.label_weight needs labels, and no training node has one; pass --labels");
  per_step_ = std::min(all_labelled_.total(), spec_.batch);
}

std::span<const Node> LabelLoss::draw(Index step) {
  const Permutation shuffled(all_labelled_.total(), Random(spec_.seed, Purpose::kLabels, step));
  const Range mine = all_labelled_.owned();
  // Each thread lists what it finds at the start of its own range, and the lists are then closed up.
  drawn_.resize(per_step_);
  std::vector<Range> found(std::min<Index>(thread_count(), per_step_));
  parallel_ranges(per_step_, [&](Range some, int thread) {
    Index end = some.begin;
    for (Index i = some.begin; i < some.end; ++i) {
      if (const Index place = shuffled(i); mine.contains(place)) drawn_[end++] = labelled_[place - mine.begin];
    }
    found[thread] = {some.begin, end};
  });
  Index count = 0;
  for (const Range some : found) {
    if (count < some.begin) std::copy(drawn_.begin() + some.begin, drawn_.begin() + some.end, drawn_.begin() + count);
    count += some.size();
  }
  drawn_.resize(count);
  return drawn_;
}

double LabelLoss::evaluate(Rows rows, View<float> d_rows) {
  const View<float> weights = weights_.value();
  inputs_.resize(round_up(d_rows.rows, kRowUnit), weights.rows);
  scores_.resize(inputs_.rows, weights.cols);
  const Range drawn{0, d_rows.rows};
  const double weight = spec_.weight / real(per_step_);
  std::vector<double> losses(thread_count());
  in_bands(inputs_.rows, [&](Range band, int thread) {
    const Range mine = band & drawn;
    inputs_.slice(band).fill(0);
    for (Index i = mine.begin; i < mine.end; ++i) *std::copy_n(rows[i], d_rows.cols, &inputs_(i, 0)) = 1;
    kernel::gemm(inputs_.slice(band), weights, scores_.slice(band));
    double loss = 0;
    for (Index i = mine.begin; i < mine.end; ++i) {
      const kernel::Out scores = scores_.row(i);
      const std::span<const Node> labels = dataset_.labels.of_node.row(drawn_[i] - dataset_.nodes.owned().begin);
      for (const Node label : labels) loss -= scores[label];
      loss += normalize(scores, multiple_);
      for (const Node label : labels) scores[label] -= 1;
      kernel::scale(scores, static_cast<float>(weight), scores);
    }
    losses[thread] = loss;
  });

  const View<float> gradient = weights_.gradient();
  in_bands(weights.rows, [&](Range band, int /*thread*/) {
    kernel::gemm(kernel::transposed(inputs_.columns(band)), scores_, gradient.slice(band));
  });
  in_bands(inputs_.rows, [&](Range band, int /*thread*/) {
    kernel::gemm(scores_.slice(band), kernel::transposed(weights), inputs_.slice(band));
    const Range mine = band & drawn;
    for (Index i = mine.begin; i < mine.end; ++i) std::copy_n(&inputs_(i, 0), d_rows.cols, &d_rows(i, 0));
  });
  return weight * std::accumulate(losses.begin(), losses.end(), 0.0);
}

Classifier LabelLoss::classifier() const {
  return {dataset_.labels.classes, multiple_, Matrix<float>(weights_.value())};
}

}  // namespace krein
