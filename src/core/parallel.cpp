// The only user of oneTBB. An OpenMP team waits for every member at each barrier, which on shared cores is ruinous.
#include "core/parallel.hpp"

#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <exception>
#include <mutex>

namespace krein {
namespace {

int rank_threads = 1;

tbb::task_arena& team() {
  static tbb::task_arena arena;
  return arena;
}

}  // namespace

int thread_count() { return rank_threads; }

void set_thread_count(int threads) {
  if (std::exchange(rank_threads, threads) == threads || threads == 1) return;
  team().terminate();
  team().initialize(std::min(threads, tbb::info::default_concurrency()));
}

void run_shares(int shares, const std::function<void(int)>& work) {
  thread_local bool is_in_share = false;
  if (shares <= 1 || is_in_share) {
    for (int share = 0; share < shares; ++share) work(share);
    return;
  }
  std::mutex failing;
  std::exception_ptr failure;
  int failed_share = shares;
  const auto run = [&](int share) {
    is_in_share = true;
    try {
      work(share);
    } catch (...) {
      const std::scoped_lock lock(failing);
      if (share < failed_share) {
        failed_share = share;
        failure = std::current_exception();
      }
    }
    is_in_share = false;
  };
  team().execute([&] { tbb::parallel_for(0, shares, run, tbb::static_partitioner()); });
  if (failure) std::rethrow_exception(failure);
}

}  // namespace krein
