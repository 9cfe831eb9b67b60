#include "model/operator.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "formula/operators.hpp"
#include "kernel/vectorized.hpp"

namespace krein {
namespace {

template <class Formula>
class ByFormula final : public Operator {
 public:
  explicit ByFormula(const formula::Shape& shape) : shape_(shape), dim_(shape.width - shape.biases) {}

  Index weights() const override { return Formula::weights(dim_); }

  void begin(Random random, kernel::Out weights) const override {
    for (Index k = 0; k < std::ssize(weights); ++k) weights[k] = random.symmetric(Formula::first_bound(dim_, k));
  }

  void apply(const float* y, const float* weights, float* moved) const override {
    kernel::vectorized([=, x = operand(y, weights)](auto loops) { Formula::apply(loops, x, moved); });
    std::copy_n(y + dim_, shape_.biases, moved + dim_);
  }

  void pull(const float* y, const float* weights, const float* d_moved, float* d_y, float* d_weights) const override {
    kernel::vectorized([=, x = operand(y, weights)](auto loops) {
      Formula::pull(loops, x, d_moved, {d_y, d_weights});
    });
    std::copy_n(d_moved + dim_, shape_.biases, d_y + dim_);
  }

  void penalize_vector(float strength, const float* y, float* d_y) const override { penalize(strength, dim_, y, d_y); }

  void penalize_weights(float strength, const float* weights, float* d_weights) const override {
    if (Formula::kIsPenalized) penalize(strength, Formula::weights(dim_), weights, d_weights);
  }

 private:
  formula::Operand operand(const float* y, const float* weights) const { return {dim_, shape_.manifold, y, weights}; }

  static void penalize(float strength, Index count, const float* x, float* d_x) {
    kernel::vectorized([=](auto loops) { formula::add_n3(loops, Formula::kIsComplex, strength, count, x, d_x); });
  }

  formula::Shape shape_;
  Index dim_;
};

}  // namespace

std::vector<std::string> operator_names() { return formula::Operators::names(); }

std::unique_ptr<Operator> make_operator(std::string_view name, const formula::Shape& shape) {
  std::unique_ptr<Operator> made;
  const auto make = [&]<class Formula>(Formula) { made = std::make_unique<ByFormula<Formula>>(shape); };
  if (!formula::Operators::with(name, make)) fail("unknown relation operator '{}'", name);
  return made;
}

}  // namespace krein
