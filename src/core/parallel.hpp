#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "core/types.hpp"

// Work is cut into one fixed share for each of the rank's threads, and `thread` is the number of the share. Whichever
// thread is free runs it, so sums kept by `thread` are reproducible, yet a core that another job holds delays nothing.
namespace krein {

/// The threads that the calling thread's work is shared among.
int thread_count();
void set_thread_count(int threads);

/// Calls `work(thread)` for each of so many shares. The lowest failing share's exception reaches the caller.
void run_shares(int shares, const std::function<void(int)>& work);

/// Calls `work(task, thread)` for each task in [0, tasks). A share is one run of consecutive tasks.
template <class Work>
void parallel_for(Index tasks, const Work& work) {
  const int shares = static_cast<int>(std::min<Index>(thread_count(), tasks));
  const auto share = [&](int thread) {
    const Range mine = Range{0, tasks}.piece(thread, shares);
    for (Index task = mine.begin; task < mine.end; ++task) work(task, thread);
  };
  run_shares(shares, std::cref(share));
}

/// Calls `work(range, thread)` once on each thread, for ranges that cover [0, count).
template <class Work>
void parallel_ranges(Index count, const Work& work) {
  const Index pieces = std::min<Index>(thread_count(), count);
  parallel_for(pieces, [&](Index piece, int thread) { work(Range{0, count}.piece(piece, pieces), thread); });
}

/// One value for each thread, on cache lines of its own.
template <class T>
class PerThread {
 public:
  T& operator[](int thread) { return slots_[thread].value; }

  template <class Visit>
  void for_each(const Visit& visit) {
    for (Slot& slot : slots_) visit(slot.value);
  }

 private:
  struct alignas(128) Slot {
    T value{};
  };
  std::vector<Slot> slots_ = std::vector<Slot>(thread_count());
};

}  // namespace krein
