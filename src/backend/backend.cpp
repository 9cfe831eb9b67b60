#include "backend/backend.hpp"

#include <array>
#include <optional>

#include "backend/card.hpp"
#include "backend/step.hpp"
#include "comm/exchange.hpp"
#include "core/stopwatch.hpp"
#include "core/team.hpp"
#include "sample/sampler.hpp"

namespace krein {
namespace {

class Processor final : public Backend {
 public:
  Processor(const Comm& comm, Tower& tower, const Dataset& dataset, const Placement* placement, Headroom spare)
      : comm_(comm),
        spec_(tower.spec.sampler),
        dataset_(dataset),
        placement_(placement),
        spare_(spare),
        tower_(tower),
        step_(tower),
        overlaps_(tower.spec.encoder.overlaps && !comm.is_alone()) {
    dataset_changed();
    if (overlaps_) std::ranges::for_each(step_.parameters(), &Parameter::lag);
  }

  double step(Index step, double rate_share) override {
    const Chore messages([this] { Exchange::progress(comm_); });
    overlaps_ ? look_ahead(step) : draw(step);
    const double loss = step_.gradient(step, batch_of(step));
    if (overlaps_) {
      expect(step + 2);  // while the gradients travel
      next_ = step + 1;
    }
    step_.update(step, rate_share);
    return loss;
  }

  double synchronize() override {
    for (Parameter* parameter : step_.parameters()) parameter->advance();
    Exchange::settle(comm_);
    return 0;
  }

  void look_ahead(Index step) override {
    if (!overlaps_ || next_ == step) return;
    step_.forget();
    expect(step);
    expect(step + 1);
    next_ = step;
  }

  void list_ahead(Tensors& tensors) override {
    if (!next_) return;
    tower_.encoder->list_ahead(tensors);
    for (Parameter* parameter : step_.parameters()) parameter->list_ahead(tensors);
  }

  void weights_changed() override {
    next_.reset();
    std::ranges::for_each(step_.parameters(), &Parameter::forget);
  }

  void dataset_changed() final {
    next_.reset();
    sampler_.reset();
    batches_ = {};
    drawn_.reset();
    drawn_ = drawn_graph(comm_, spec_, dataset_, placement_);
    const bool favours_own = placement_ != nullptr && tower_.spec.loss.name == "softmax";
    sampler_ = make_sampler(comm_, spec_, drawn_ ? *drawn_ : dataset_, spare_, favours_own);
  }

  double flops() const override { return step_.flops(); }
  double sampling_seconds() const override { return sampling_seconds_; }

 private:
  Batch& batch_of(Index step) { return batches_[overlaps_ ? step % 2 : 0]; }

  void draw(Index step) {
    const double messages = comm_.traffic().seconds();
    const Stopwatch watch;
    sampler_->draw(step, batch_of(step));
    sampling_seconds_ += watch.seconds() - (comm_.traffic().seconds() - messages);
  }

  void expect(Index step) {
    draw(step);
    step_.expect(step, batch_of(step));
  }

  Comm comm_;
  SamplerSpec spec_;
  const Dataset& dataset_;
  const Placement* placement_;
  Headroom spare_;
  std::optional<Dataset> drawn_;
  std::unique_ptr<Sampler> sampler_;
  std::array<Batch, 2> batches_;
  Tower& tower_;
  Step step_;
  bool overlaps_;
  std::optional<Index> next_;  ///< the step that is expected, with the one after it
  double sampling_seconds_ = 0;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Comm& comm, std::string_view device, Tower& tower, const Dataset& dataset,
                                      const Placement* placement, Headroom spare) {
  // `auto` is the processor until the tests have passed on a real card.
  if (device == "cuda") return make_card_backend(comm, tower, dataset);
  return std::make_unique<Processor>(comm, tower, dataset, placement, spare);
}

}  // namespace krein
