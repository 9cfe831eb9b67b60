#include "model/similarity.hpp"

#include "core/error.hpp"
#include "formula/similarities.hpp"
#include "kernel/vectorized.hpp"

namespace krein {
namespace {

/// A similarity of formula/similarities.hpp, on the processor.
template <class Formula, class Real = typename Formula::Real>
class ByRow final : public Lift<Real> {
 public:
  explicit ByRow(const SimilaritySpec& spec) : Lift<Real>(Formula::shape(spec.dim)), dim_(spec.dim) {
    this->is_symmetric = Formula::kIsSymmetric;
    this->is_centred = Formula::kIsCentred;
    this->learns_lambda = Formula::kLambda == formula::Lambda::kLearned;
    if (Formula::kLambda != formula::Lambda::kNone) this->lambda.assign(dim_, 1);
    if (Formula::kLambda == formula::Lambda::kSigns)
      std::fill_n(this->lambda.rbegin(), std::lround(spec.negative_share * static_cast<double>(dim_)), -1.0F);
  }

  void lift(Side side, Rows rows, View<Real> lifted) const override {
    constexpr Index kRowsAhead = 8;
    kernel::vectorized(dim_, [=, dim = dim_, width = this->shape.width, weights = this->lambda.data()](auto loops) {
      for (Index i = 0; i < std::ssize(rows); ++i) {
        if (i + kRowsAhead < std::ssize(rows)) kernel::prefetch(rows[i + kRowsAhead], width);
        Formula::lift(loops, {side, dim, rows[i], weights}, &lifted(i, 0));
      }
    });
  }

  void pull_back(Side side, Rows rows, View<const Real> d_lifted, View<float> d_rows,
                 kernel::Out d_lambda) const override {
    kernel::vectorized(dim_, [=, dim = dim_, weights = this->lambda.data()](auto loops) {
      for (Index i = 0; i < std::ssize(rows); ++i)
        Formula::pull(loops, {side, dim, rows[i], weights}, &d_lifted(i, 0), {&d_rows(i, 0), d_lambda.data()});
    });
  }

  bool link(kernel::Out products, kernel::Out slopes) const override {
    if constexpr (Formula::kHasLink) {
      kernel::vectorized([=](auto loops) {
        loops.each(std::ssize(products), [=](Index i) {
          const formula::Linked linked = Formula::link(products[i]);
          products[i] = linked.score;
          slopes[i] = linked.slope;
        });
      });
    }
    return Formula::kHasLink;
  }

  void publish(kernel::In y, std::span<double> out) const override { Formula::publish(dim_, y.data(), out.data()); }
  void centre(kernel::In mean, kernel::Out y) const override { Formula::centre(dim_, mean.data(), y.data()); }

 private:
  Index dim_;
};

void with_formula(std::string_view name, const auto& visit) {
  if (!formula::Similarities::with(name, visit)) fail("unknown similarity '{}'", name);
}

}  // namespace

void Similarity::score(kernel::Out products) const {
  Buffer<float> slopes(products.size());
  link(products, slopes);
}

std::vector<std::string> similarity_names() { return formula::Similarities::names(); }

Family family_of(std::string_view name) {
  Family family{};
  with_formula(name, [&](auto formula) { family = formula.kFamily; });
  return family;
}

std::unique_ptr<Similarity> make_similarity(const SimilaritySpec& spec) {
  std::unique_ptr<Similarity> made;
  with_formula(spec.name, [&]<class Formula>(Formula) { made = std::make_unique<ByRow<Formula>>(spec); });
  return made;
}

}  // namespace krein
