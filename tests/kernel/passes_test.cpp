#include "kernel/neural.hpp"
#include "kernel/select.hpp"
#include "kernel/targets.hpp"
#include "kernel/vector.hpp"
#include "kernel/vectorized.hpp"
#include "model/similarity.hpp"

namespace krein::test {
namespace {

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
double softplus(double x) { return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x))); }

/// Three rows to read, and a row to write that has other numbers after it.
struct Operands {
  Matrix<float> inputs;
  Matrix<float> outputs;
  kernel::In x = inputs.row(0);
  kernel::In y = inputs.row(1);
  kernel::In z = inputs.row(2);

  explicit Operands(Index width, double bound = 3)
      : inputs(random_matrix(3, width, Random(width), bound)), outputs(2, width) {}

  /// Starts as z.
  kernel::Out out() const {
    outputs.copy_from(inputs.every(2, 0, 2));
    std::ranges::copy(z, outputs.data);
    return outputs.row(0);
  }

  template <class Element>
  bool wrote(const Element& element) const {
    return has_elements(outputs, [&](Index row, Index i) { return row == 0 ? element(i) : z[i]; });
  }

  template <class Term>
  double sum(const Term& term) const {
    double total = 0;
    for (Index i = 0; i < inputs.cols; ++i) total += term(i);
    return total;
  }
};

TEST_CASE("arithmetic passes equal a plain loop and write nothing beyond their end") {
  on_every_target([](Index width) {
    const Operands o(width);
    CHECK(near(kernel::dot(o.x, o.y), o.sum([&](Index i) { return o.x[i] * o.y[i]; }), 1e-4));
    kernel::scale(o.out(), 2, o.x);
    CHECK(o.wrote([&](Index i) { return 2 * o.x[i]; }));
    kernel::blend(o.out(), 2, o.x, -3, o.y);
    CHECK(o.wrote([&](Index i) { return (2 * o.x[i]) - (3 * o.y[i]); }));
    kernel::multiply(o.out(), o.x, o.y);
    CHECK(o.wrote([&](Index i) { return o.x[i] * o.y[i]; }));
    kernel::sum_rows(o.out(), std::array{o.x.data(), o.y.data(), o.x.data()});
    CHECK(o.wrote([&](Index i) { return (2 * o.x[i]) + o.y[i]; }));

    Buffer<double> wide(width);
    kernel::convert(wide, o.x);
    kernel::convert(o.out(), wide);
    CHECK(o.wrote([&](Index i) { return o.x[i]; }));
    Buffer<Bf16> rounded(width);
    kernel::convert(rounded, o.x);
    CHECK(o.sum([&](Index i) { return std::abs(static_cast<float>(rounded[i]) / o.x[i] - 1) > 0x1p-8; }) == 0);

    for (float& value : o.inputs.row(0)) value -= 10;
    CHECK(kernel::maximum(o.x) == std::ranges::max(o.x));
  });
}

TEST_CASE("exponentials and logistic terms equal a plain loop, also far from zero") {
  on_every_target([](Index width) {
    for (const double bound : {3, 200}) {
      const Operands o(width, bound);
      const float highest = std::ranges::max(o.x);
      const auto power = [&](Index i) { return std::exp(double{o.x[i]} - highest); };
      CHECK(near(kernel::exponentiate(o.out(), o.x, highest), o.sum(power)));
      CHECK(o.wrote(power));

      const formula::Two<float> sums = kernel::vectorized([&, out = o.out()](auto loops) {
        return loops.sums(width, [&](Index i) {
          const formula::Logistic term = formula::logistic(o.x[i]);
          out[i] = term.sigmoid;
          return formula::Two<float>{term.softplus, term.sigmoid};
        });
      });
      CHECK(o.wrote([&](Index i) { return sigmoid(o.x[i]); }));
      CHECK(near(sums.first, o.sum([&](Index i) { return softplus(o.x[i]); })));
      CHECK(near(sums.second, o.sum([&](Index i) { return sigmoid(o.x[i]); })));
    }
  });
}

TEST_CASE("exp and log1p are right to a few units in the last place, and keep a NaN") {
  double worst = 0;
  for (int i = -6000; i <= 8500; ++i) {
    const float x = static_cast<float>(i) / 100;
    const float power = formula::exp(x);
    worst = std::max({worst, std::abs((power / std::exp(double{x})) - 1),
                      std::abs((formula::log1p(power) / std::log1p(double{power})) - 1)});
  }
  CHECK(worst < 0x1p-21);
  CHECK(formula::exp(-INFINITY) == 0);
  CHECK(std::isnan(formula::exp(NAN)));
  CHECK(std::isnan(formula::log1p(NAN)));
  CHECK(std::isnan(formula::logistic(NAN).softplus));
}

TEST_CASE("the links of distances equal a plain loop, and are finite at zero and just past it") {
  const auto root = make_similarity({"euclidean", 2});
  const auto arcosh = make_similarity({"lorentz", 2});
  on_every_target([&](Index width) {
    const Operands o(width);
    for (float& value : o.inputs.row(2)) value = -std::exp(4 * value);
    Matrix<float> slopes(1, width);
    root->link(o.out(), slopes.flat());
    CHECK(o.wrote([&](Index i) { return -std::sqrt(-o.z[i]); }));
    CHECK(has_elements(slopes, [&](Index, Index i) { return 0.5 / std::sqrt(-o.z[i]); }));
    arcosh->link(o.out(), slopes.flat());
    CHECK(o.wrote([&](Index i) { return -std::acosh(1.0 - o.z[i]); }));
    CHECK(has_elements(slopes, [&](Index, Index i) { return 1 / std::sinh(std::acosh(1.0 - o.z[i])); }));

    for (const Similarity* distance : {root.get(), arcosh.get()}) {
      std::array touching{0.0F, 1e-6F};
      std::array<float, 2> steep{};
      distance->link(touching, steep);
      CHECK(touching == std::array{0.0F, 0.0F});
      CHECK(std::isfinite(steep[0] + steep[1]));
    }
  });
}

TEST_CASE_TEMPLATE("activation and its gate equal a plain loop", T, float, Bf16) {
  on_every_target([](Index width) {
    const double tolerance = std::is_same_v<T, float> ? 1e-5 : 0x1p-8;
    const Matrix<float> in = random_matrix(3, width, Random(1));
    const Matrix<float> gradient = random_matrix(3, width, Random(2));
    const std::array<std::uint32_t, 3> keys{7, 0xFFFFFFF0, 123456789};
    for (const float rate : {0.0F, 0.4F}) {
      const kernel::Dropout dropout{rate, keys.data(), 5};
      const auto passed = [&](Index i, Index j, float value) {
        return in(i, j) > 0 && dropout.keeps(i, j) ? value / (1 - rate) : 0;
      };
      Matrix<T> active(3, width);
      kernel::activate(in, 0, dropout, active);
      CHECK(has_elements(
          active, [&](Index i, Index j) { return passed(i, j, in(i, j)); }, tolerance));
      Matrix<T> gated(3, width);
      kernel::gate(gradient, active, dropout.gain(), gated);
      CHECK(has_elements(
          gated, [&](Index i, Index j) { return passed(i, j, gradient(i, j)); }, tolerance));
    }
  });
}

TEST_CASE("Adam equals a plain loop") {
  on_every_target([](Index width) {
    using Adam = kernel::AdamStep;
    const Operands o(width);
    Matrix<float> moments(o.inputs.slice({1, 3}));
    std::ranges::fill(moments.row(1), 0.5F);
    const kernel::AdamState state{&moments(0, 0), &moments(1, 0), o.out().data()};
    kernel::adam({0.01F, 0.9F}, o.x, state, state);
    const auto mean = [&](Index i) { return (Adam::kBeta1 * o.y[i]) + ((1 - Adam::kBeta1) * o.x[i]); };
    const auto square = [&](Index i) { return (Adam::kBeta2 * 0.5) + ((1 - Adam::kBeta2) * o.x[i] * o.x[i]); };
    CHECK(has_elements(moments, [&](Index row, Index i) { return row == 0 ? mean(i) : square(i); }));
    CHECK(o.wrote([&](Index i) { return (0.9 * o.z[i]) - (0.01 * mean(i) / std::sqrt(square(i))); }));
  });
}

TEST_CASE_TEMPLATE("searches and tallies equal a plain loop, with ties and excluded scores", T, float, double) {
  on_every_target([](Index width) {
    Random random(width);
    std::vector<T> scores(width);
    std::vector<T> bars(width % 2 == 0 ? 40 : 600);  // by passes, and by searches
    for (T& score : scores) score = random.below(9) == 0 ? -INFINITY : static_cast<T>(random.below(50) - 25);
    for (T& bar : bars) bar = static_cast<T>(random.below(50) - 22);
    std::ranges::sort(bars);
    std::vector<kernel::Tally> tallies(bars.size());
    tallies.back() = {1, 2};
    std::vector<T> spent = scores;
    kernel::tally(std::span(spent), std::span<const T>(bars), tallies.data());
    for (size_t b = bars.size() - 1; b > 0; --b) tallies[b - 1] += tallies[b];
    for (size_t b = 0; b < bars.size(); ++b) {
      const auto reaches = [&](T score) { return score >= bars[b]; };
      CHECK(tallies[b].above == 1 + std::ranges::count_if(scores, [&](T score) { return score > bars[b]; }));
      CHECK(tallies[b].at_least == 2 + std::ranges::count_if(scores, reaches));
      CHECK(kernel::find_at_least(std::span<const T>(scores), bars[b]) ==
            std::ranges::find_if(scores, reaches) - scores.begin());
    }
  });
}

}  // namespace
}  // namespace krein::test
