#pragma once

#include <optional>

#include "backend/device/network.hpp"
#include "backend/device/relations.hpp"
#include "backend/device/scoring.hpp"
#include "backend/device/table.hpp"
#include "formula/similarities.hpp"
#include "krein/error.hpp"

namespace krein::device {

/// The step of backend/step.cpp, in operations on whole batches.
class CardPipeline final : public Pipeline {
 public:
  explicit CardPipeline(Recipe recipe) : recipe_(std::move(recipe)) {
    Evaluate loss = nullptr;
    formula::Losses::with(recipe_.loss, [&](auto named) { loss = evaluate<decltype(named)>; });
    formula::Similarities::with(recipe_.similarity, [&](auto named) {
      shape_ = named.shape(recipe_.dim);
      scoring_ = std::make_unique<ScoringBy<decltype(named)>>(recipe_, loss);
      if (named.kLambda == formula::Lambda::kLearned) lambda_.emplace(state_, "lambda", 1, recipe_.dim);
    });
    formula::Operators::with(recipe_.relations.name, [&](auto named) {
      relations_ = std::make_unique<RelatingBy<decltype(named)>>(recipe_, shape_, state_);
    });
    fixed_lambda_.upload(recipe_.lambda);
    if (recipe_.inputs == 0) {
      encoder_ = std::make_unique<CardTable>(recipe_, shape_, state_);
    } else {
      encoder_ = std::make_unique<CardNetwork>(recipe_, shape_.width, state_);
    }
  }

  void set_graph(const Ragged& edges, const formula::EdgeTables& tables) override {
    sampling_.emplace(recipe_, edges, tables);
  }

  void step(Index step, double rate_share) override { descend(step, rate_share, sampling_->draw(step)); }

  void step(Index step, double rate_share, const DrawnTriples& drawn) override {
    descend(step, rate_share, given_.take(drawn, recipe_.negatives));
  }

  void descend(Index step, double rate_share, const FlatBatch& batch) {
    const Index anchors = batch.anchors();
    if (losses_.size() != anchors) {
      earlier_loss_ = take_loss();
      losses_.assign(anchors, 0);
      ones_.assign(anchors, 1);
    }
    const SlotVectors encoded = encoder_->forward(step, batch);
    const SlotVectors vectors = relations_ ? relations_->forward(batch, encoded) : encoded;
    const Scoring::Gradient d{d_slots_.resize(batch.size() * shape_.width),
                              d_lambdas_.assign(lambda_ ? anchors * recipe_.dim : 0, 0)};
    scoring_->score(batch, vectors, lambda_ ? lambda_->value.data() : fixed_lambda_.data(), d, losses_.data());
    scoring_flops_ += 6 * static_cast<double>(anchors * (1 + batch.negatives) * shape_.lifted);

    for_each(recipe_.row_decay > 0 ? d_slots_.size() : 0, [=, decay = recipe_.row_decay] KREIN_ON_CARD(Index i) {
      const Index slot = i / vectors.width;
      d.slots[i] += decay * batch.weights[slot] * vectors.of(slot)[i % vectors.width];
    });
    if (relations_) relations_->descend(step, rate_share, batch, d.slots);
    encoder_->descend(step, rate_share * recipe_.rate, batch, d.slots);
    if (!lambda_) return;
    multiply<float>(
        {1, recipe_.dim, anchors, ones_.data(), false, d.lambda, false, lambda_->gradient.resize(recipe_.dim)});
    lambda_->descend(recipe_.peers, formula::AdamStep::at(step, rate_share * recipe_.lambda_rate, 0));
  }

  double take_loss() override {
    const std::span<const double> losses = losses_.staged();
    losses_.assign(losses_.size(), 0);
    return std::accumulate(losses.begin(), losses.end(), std::exchange(earlier_loss_, 0));
  }

  void write(const std::string& name, std::span<const float> numbers) override { array(name).upload(numbers); }

  void read(const std::string& name, Index first, std::span<float> numbers) override {
    array(name).download(first, numbers);
  }

  double flops() const override { return encoder_->flops + scoring_flops_; }

 private:
  Array<float>& array(const std::string& name) const {
    if (!state_.contains(name)) throw Error("device cuda does not train a model with '" + name + "'; set device=cpu");
    return *state_.at(name);
  }

  const Recipe recipe_;
  formula::Shape shape_{};
  State state_;
  std::optional<Sampling> sampling_;
  GivenBatch given_;
  std::unique_ptr<CardEncoder> encoder_;
  std::unique_ptr<Relating> relations_;
  std::unique_ptr<Scoring> scoring_;
  std::optional<Weights> lambda_;
  Array<float> fixed_lambda_;

  Array<float> d_slots_, d_lambdas_, ones_;
  Array<double> losses_;  ///< of the anchors at each position, over the steps
  double earlier_loss_ = 0;
  double scoring_flops_ = 0;
};

inline std::unique_ptr<Pipeline> make_pipeline(const Recipe& recipe) { return std::make_unique<CardPipeline>(recipe); }

}  // namespace krein::device

/// A module is one source file that includes this one and defines what platform.hpp declares.
extern "C" [[gnu::visibility("default")]] const krein::device::Module krein_device_module{
    KREIN_VERSION, krein::device::take_card, krein::device::make_pipeline};
