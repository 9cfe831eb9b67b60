#include "model/loss.hpp"

#include "core/error.hpp"
#include "kernel/vectorized.hpp"

namespace krein {
namespace {

template <class Formula>
double evaluate(const formula::Pairs& pairs) {
  return kernel::vectorized([&](auto loops) { return Formula::evaluate(loops, pairs); });
}

}  // namespace

std::vector<std::string> loss_names() { return formula::Losses::names(); }

Loss find_loss(std::string_view name) {
  Loss found{};
  const auto take = [&]<class Formula>(Formula) { found = {Formula::kNeutral, evaluate<Formula>}; };
  if (!formula::Losses::with(name, take)) fail("unknown loss '{}'", name);
  return found;
}

}  // namespace krein
