#pragma once

#include "formula/similarities/distance.hpp"
#include "formula/similarities/gaussian.hpp"
#include "formula/similarities/hyperbolic.hpp"
#include "formula/similarities/inner_product.hpp"

namespace krein::formula {

using Similarities = List<Ips, Sips, Ipds, Wips, Cosine, Euclidean, SquaredDistance, Poincare, Lorentz, Kl, Jeffreys>;

}  // namespace krein::formula
