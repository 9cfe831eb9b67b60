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

std::vector<std::string> loss_names() {
  std::vector<std::string> names;
  formula::Losses::each([&](auto loss) { names.emplace_back(loss.kName); });
  return names;
}

Loss find_loss(std::string_view name) {
  Loss found{};
  formula::Losses::each([&]<class Formula>(Formula) {
    if (name == Formula::kName) found = {Formula::kNeutral, evaluate<Formula>};
  });
  if (found.evaluate == nullptr) fail("unknown loss '{}'", name);
  return found;
}

}  // namespace krein
