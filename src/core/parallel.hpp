#pragma once

#include <omp.h>

#include <algorithm>
#include <exception>
#include <vector>

#include "core/types.hpp"

namespace krein {

/// The threads of this rank.
int thread_count();
void set_thread_count(int threads);

/// Calls `work(task, thread)` for each task in [0, tasks). A thread takes one run of consecutive tasks, the same on
/// every call, so sums kept per thread are reproducible. The lowest failing task's exception reaches the caller.
template <class Work>
void parallel_for(Index tasks, const Work& work) {
  const int threads = static_cast<int>(std::min<Index>(thread_count(), tasks));
  if (threads <= 1) {
    for (Index task = 0; task < tasks; ++task) work(task, 0);
    return;
  }
  std::exception_ptr failure;
  int failed_thread = threads;
#pragma omp parallel for schedule(static, 1) num_threads(thread_count())
  for (int thread = 0; thread < threads; ++thread) {
    try {
      const Range mine = Range{0, tasks}.piece(thread, threads);
      for (Index task = mine.begin; task < mine.end; ++task) work(task, thread);
    } catch (...) {
#pragma omp critical(krein_failure)
      if (thread < failed_thread) {
        failed_thread = thread;
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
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
