#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/matrix.hpp"
#include "formula/similarity.hpp"
#include "kernel/vector.hpp"
#include "optim/manifold.hpp"

namespace krein {

/// Encoder outputs, wherever each lies.
using Rows = std::span<const float* const>;

struct SimilaritySpec {
  std::string name;
  Index dim = 0;              ///< K
  double negative_share = 0;  ///< of the coordinates of `ipds`
};

/// Every similarity is a lift of each node, one dot product and an increasing link:
///
///     g(y, y') = link(left(y) . right(y'))
///
/// so a block of scores is one matrix product, and training, evaluation, search and the `mips` export share this one
/// definition. The lifts are in `Lift`; the formulas are in formula/similarities.hpp.
class Similarity {
 public:
  using Shape = formula::Shape;

  explicit Similarity(Shape its_shape) : shape(its_shape) {}
  virtual ~Similarity() = default;

  const Shape shape;

  /// Distances far from the origin are lost in float.
  bool needs_double() const { return shape.manifold == Manifold::kHyperboloid; }

  /// Replaces products by their links, and gives the derivatives. Returns false, doing nothing, for the identity.
  virtual bool link(kernel::Out products, kernel::Out slopes) const = 0;

  /// The vector that users get for y, and then its variances.
  virtual void publish(kernel::In y, std::span<double> out) const = 0;

  /// Where moving all y together changes no score, moves this one so that their `mean` goes to the origin.
  virtual void centre(kernel::In mean, kernel::Out y) const = 0;

  /// The weight of each coordinate, for the similarities that have them; it may be learned.
  Buffer<float> lambda;
  bool learns_lambda = false;
  bool is_centred = false;  ///< whether `centre` moves anything

  bool is_symmetric = true;  ///< g(y, y') = g(y', y)

  /// Turns products into scores, in place.
  void score(kernel::Out products) const;
};

/// A similarity whose lifts are of type `Real`.
template <class Real>
class Lift : public Similarity {
 public:
  using Similarity::Similarity;

  virtual void lift(Side side, Rows rows, View<Real> lifted) const = 0;

  /// From the gradient of the lifts to that of the rows. Adds lambda's to `d_lambda`.
  virtual void pull_back(Side side, Rows rows, View<const Real> d_lifted, View<float> d_rows,
                         kernel::Out d_lambda) const = 0;
};

/// Calls `work(lift)` with the similarity as a `Lift<float>` or a `Lift<double>`.
template <class Work>
decltype(auto) with_lift(const Similarity& similarity, const Work& work) {
  if (similarity.needs_double()) return work(static_cast<const Lift<double>&>(similarity));
  return work(static_cast<const Lift<float>&>(similarity));
}

Family family_of(std::string_view name);

std::vector<std::string> similarity_names();
std::unique_ptr<Similarity> make_similarity(const SimilaritySpec& spec);

}  // namespace krein
