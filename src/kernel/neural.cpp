#include "kernel/neural.hpp"

#include "kernel/vectorized.hpp"

namespace krein::kernel {
namespace {

/// The rows of a strip of a wide matrix lie apart, where the processor does not foresee them.
constexpr Index kRowsAhead = 8;

void store(float value, float& to) { to = value; }
void store(float value, Bf16& to) { to.bits = (std::bit_cast<std::uint32_t>(value) + 0x8000U) >> 16U; }

template <class T, class Loops>
using LoopsFor = std::conditional_t<std::is_same_v<T, Bf16>, typename Loops::OfHalves, Loops>;

template <class T>
void activate_as(View<const float> in, float floor, Dropout dropout, View<T> out) {
  vectorized([=]<class Loops>(Loops) {
    const LoopsFor<T, Loops> loops;
    const float gain = dropout.gain();
    for (Index row = 0; row < in.rows; ++row) {
      const float* from = &in(row, 0);
      T* to = &out(row, 0);
      const auto fetch = [soon = &in(std::min(row + kRowsAhead, in.rows - 1), 0)](Index i) {
        __builtin_prefetch(soon + i);
        if (std::is_same_v<T, Bf16>) __builtin_prefetch(soon + i + 16);
      };
      const auto plain = [=](Index i) { store(formula::at_least(from[i], floor), to[i]); };
      const auto dropped = [=, first = dropout.rate > 0 ? dropout.counter(row) : 0](Index i) {
        const float value = gain * formula::at_least(from[i], floor);
        store(dropout.passes(first + static_cast<std::uint32_t>(i)) ? value : 0, to[i]);
      };
      dropout.rate > 0 ? loops.each(in.cols, dropped, fetch) : loops.each(in.cols, plain, fetch);
    }
  });
}

template <class T>
void gate_as(View<const float> gradient, View<const T> activations, float gain, View<T> out) {
  vectorized([=]<class Loops>(Loops) {
    for (Index row = 0; row < out.rows; ++row) {
      LoopsFor<T, Loops>::each(out.cols,
                               [=, from = &gradient(row, 0), unit = &activations(row, 0), to = &out(row, 0)](Index i) {
                                 store(formula::gated(from[i], static_cast<float>(unit[i]), gain), to[i]);
                               });
    }
  });
}

}  // namespace

void activate(View<const float> in, float floor, Dropout dropout, View<float> out) {
  activate_as(in, floor, dropout, out);
}
void activate(View<const float> in, float floor, Dropout dropout, View<Bf16> out) {
  activate_as(in, floor, dropout, out);
}
void gate(View<const float> gradient, View<const float> activations, float gain, View<float> out) {
  gate_as(gradient, activations, gain, out);
}
void gate(View<const float> gradient, View<const Bf16> activations, float gain, View<Bf16> out) {
  gate_as(gradient, activations, gain, out);
}

void adam(AdamStep step, std::span<const float> gradient, AdamState state, AdamState next) {
  const auto move = [=](Index i) { step.move(state, i, gradient[i]); };
  const auto fetch = [=](Index i) {
    __builtin_prefetch(next.mean + i);
    __builtin_prefetch(next.square + i);
    __builtin_prefetch(next.weights + i);
  };
  vectorized([=](auto loops) { loops.each(std::ssize(gradient), move, fetch); });
}

}  // namespace krein::kernel
