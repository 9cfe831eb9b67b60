#include "model/similarity.hpp"

#include <array>

#include "core/error.hpp"
#include "model/similarities/distance.hpp"
#include "model/similarities/gaussian.hpp"
#include "model/similarities/hyperbolic.hpp"
#include "model/similarities/inner_product.hpp"

namespace krein {
namespace {

template <class Formula>
std::unique_ptr<Similarity> make(const ModelSettings& settings) {
  return std::make_unique<Formula>(settings);
}

struct Entry {
  std::string_view name;
  std::unique_ptr<Similarity> (*make)(const ModelSettings&);
};

constexpr std::array kSimilarities{
    Entry{"ips", make<Ips>},
    Entry{"sips", make<Sips>},
    Entry{"ipds", make<Ipds>},
    Entry{"wips", make<Wips>},
    Entry{"cosine", make<Cosine>},
    Entry{"euclidean", make<Euclidean>},
    Entry{"nsd", make<SquaredDistance>},
    Entry{"poincare", make<Poincare>},
    Entry{"lorentz", make<Lorentz>},
    Entry{"kl", make<Kl>},
    Entry{"jeffreys", make<Jeffreys>},
};

}  // namespace

void Similarity::score(kernel::Out products) const {
  Buffer<float> slopes(products.size());
  link(products, slopes);
}

std::vector<std::string> similarity_names() {
  std::vector<std::string> names(kSimilarities.size());
  std::ranges::transform(kSimilarities, names.begin(), &Entry::name);
  return names;
}

std::unique_ptr<Similarity> make_similarity(const ModelSettings& settings) {
  const auto* const found = std::ranges::find(kSimilarities, *settings.similarity, &Entry::name);
  if (found == kSimilarities.end()) fail("unknown similarity '{}'", *settings.similarity);
  return found->make(settings);
}

}  // namespace krein
