#include "core/recent.hpp"

#include <list>

#include "core/random.hpp"
#include "support/world.hpp"

namespace krein::test {
namespace {

TEST_CASE("a cache makes a value only if its key is not among those used last") {
  constexpr Index kCapacity = 5;
  Recent<Index, Index> cache(kCapacity);
  std::list<Index> latest_first;
  Random random(1);
  for (int turn = 0; turn < 500; ++turn) {
    const Index key = random.below(9);
    bool was_made = false;
    const auto make = [&] {
      was_made = true;
      return key * key;
    };
    CHECK(cache.get(key, make) == key * key);
    CHECK(was_made == (latest_first.remove(key) == 0));
    latest_first.push_front(key);
    if (std::ssize(latest_first) > kCapacity) latest_first.pop_back();
  }
}

}  // namespace
}  // namespace krein::test
