#pragma once

#include "backend/device/encoder.hpp"
#include "formula/similarity.hpp"

namespace krein::device {

/// This rank's rows of a table. Among several ranks each distinct row of a batch is fetched once, and its gradient
/// returns by the same route.
class CardTable final : public CardEncoder {
 public:
  CardTable(const Recipe& recipe, formula::Shape shape, State& state)
      : peers_(recipe.peers), width_(shape.width), manifold_(shape.manifold), slots_(recipe.nodes * recipe.sides) {
    state.insert({{"table", &values_}, {"table_memory", &memories_}});
    memories_.resize(recipe.owned.size() * recipe.sides);
    values_.resize(memories_.size() * width_);
  }

  SlotVectors forward(Index /*step*/, const FlatBatch& batch) override {
    if (peers_ == nullptr) return {values_.data(), batch.slots, width_};
    wanted_ = wanted_runs_.sort(batch.slots, batch.size(), slots_);
    const Node* asked = asked_.upload(peers_->ask(wanted_runs_.staged_keys()));
    float* served = served_.resize(asked_.size() * width_);
    for_each(served_.size(), [=, width = width_, values = values_.data()] KREIN_ON_CARD(Index i) {
      served[i] = values[(asked[i / width] * width) + (i % width)];
    });
    return {fetched_.upload(peers_->answer(served_.staged())), wanted_.run_of, width_};
  }

  void descend(Index /*step*/, double rate, const FlatBatch& batch, const float* d_slots) override {
    if (peers_ == nullptr) return move_rows(rate, batch.slots, batch.size(), d_slots);
    sum_runs(wanted_, fetched_.size() / width_, d_slots, width_, fetched_.data());
    move_rows(rate, asked_.data(), asked_.size(), served_.upload(peers_->send_back(fetched_.staged())));
  }

  /// Each of the `rows` has a gradient, and a row may be named more than once.
  void move_rows(double rate, const Node* rows, Index count, const float* gradients) {
    const Runs::View runs = own_runs_.sort(rows, count, memories_.size());
    float* sums = sums_.resize(runs.count * width_);
    sum_runs(runs, runs.count, gradients, width_, sums);
    for_each(runs.count, [=, width = width_, manifold = manifold_, values = values_.data(),
                          memories = memories_.data()] KREIN_ON_CARD(Index i) {
      const Node row = runs.keys[i];
      if (row == kNone) return;
      formula::descend(formula::PlainLoops(), manifold, rate,
                       {width, sums + (i * width), values + (row * width), memories + row});
    });
  }

 private:
  Peers* peers_;
  Index width_;
  Manifold manifold_;
  Index slots_;  ///< of all ranks
  Array<float> values_, memories_, sums_;

  Runs own_runs_, wanted_runs_;
  Runs::View wanted_{};
  Array<Node> asked_;
  Array<float> served_;   ///< the rows in `asked_`, and later their gradients
  Array<float> fetched_;  ///< the wanted rows, and later their gradients
};

}  // namespace krein::device
