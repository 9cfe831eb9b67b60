#include "core/error.hpp"
#include "support/training.hpp"
#include "support/world.hpp"

namespace krein::test {
namespace {

TEST_CASE("each task runs once, in a share that depends on the number of threads alone, also when calls nest") {
  for (const int count : {1, 2, 7}) {
    const Threads threads(count);
    std::vector<Index> shares(100, -1);
    std::vector<Index> inner(100);
    parallel_for(100, [&](Index task, int thread) {
      shares[task] += 1 + thread;
      parallel_for(3, [&](Index /*task*/, int /*thread*/) { ++inner[task]; });
    });
    for (Index task = 0; task < 100; ++task) CHECK(Range{0, 100}.piece(shares[task], count).contains(task));
    CHECK(std::ranges::count(inner, 3) == 100);
  }
}

TEST_CASE("the first failing task's message reaches the caller") {
  const Threads threads(4);
  const auto work = [](Index task, int /*thread*/) {
    if (task >= 30) fail("task {}", task);
  };
  CHECK(failure_of([&] { parallel_for(100, work); }) == "task 30");
}

}  // namespace
}  // namespace krein::test
