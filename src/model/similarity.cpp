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
std::unique_ptr<Similarity> make(const SimilaritySpec& spec) {
  return std::make_unique<Formula>(spec);
}

struct Entry {
  std::string_view name;
  std::unique_ptr<Similarity> (*make)(const SimilaritySpec&);
  Family family = Family::kProduct;
};

constexpr std::array kSimilarities{
    Entry{"ips", make<Ips>},
    Entry{"sips", make<Sips>},
    Entry{"ipds", make<Ipds>},
    Entry{"wips", make<Wips>},
    Entry{"cosine", make<Cosine>},
    Entry{"euclidean", make<Euclidean>, Family::kDistance},
    Entry{"nsd", make<SquaredDistance>, Family::kDistance},
    Entry{"poincare", make<Poincare>, Family::kHyperbolic},
    Entry{"lorentz", make<Lorentz>, Family::kHyperbolic},
    Entry{"kl", make<Kl>, Family::kDistance},
    Entry{"jeffreys", make<Jeffreys>, Family::kDistance},
};

const Entry& entry_of(std::string_view name) {
  const auto* const found = std::ranges::find(kSimilarities, name, &Entry::name);
  if (found == kSimilarities.end()) fail("unknown similarity '{}'", name);
  return *found;
}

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

Family family_of(std::string_view name) { return entry_of(name).family; }

std::unique_ptr<Similarity> make_similarity(const SimilaritySpec& spec) { return entry_of(spec.name).make(spec); }

}  // namespace krein
