#include "backend/backend.hpp"

#include "backend/card.hpp"
#include "backend/step.hpp"
#include "core/stopwatch.hpp"
#include "sample/sampler.hpp"

namespace krein {
namespace {

class Processor final : public Backend {
 public:
  Processor(const Comm& comm, Tower& tower, const Dataset& dataset, const Placement* placement)
      : comm_(comm), spec_(tower.spec.sampler), dataset_(dataset), placement_(placement), step_(tower) {
    dataset_changed();
  }

  double step(Index step, double rate_share) override {
    const double messages = comm_.traffic().seconds();
    const Stopwatch watch;
    sampler_->draw(step, batch_);
    sampling_seconds_ += watch.seconds() - (comm_.traffic().seconds() - messages);
    const double loss = step_.gradient(step, batch_);
    step_.update(step, rate_share);
    return loss;
  }

  void dataset_changed() final {
    sampler_.reset();
    batch_.clear();
    drawn_.reset();
    drawn_ = drawn_graph(comm_, spec_, dataset_, placement_);
    sampler_ = make_sampler(comm_, spec_, drawn_ ? *drawn_ : dataset_);
  }

  double flops() const override { return step_.flops(); }
  double sampling_seconds() const override { return sampling_seconds_; }

 private:
  Comm comm_;
  SamplerSpec spec_;
  const Dataset& dataset_;
  const Placement* placement_;
  std::optional<Dataset> drawn_;
  std::unique_ptr<Sampler> sampler_;
  Batch batch_;
  Step step_;
  double sampling_seconds_ = 0;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Comm& comm, std::string_view device, Tower& tower, const Dataset& dataset,
                                      const Placement* placement) {
  // `auto` is the processor until the tests have passed on a real card.
  if (device == "cuda") return make_card_backend(comm, tower, dataset);
  return std::make_unique<Processor>(comm, tower, dataset, placement);
}

}  // namespace krein
