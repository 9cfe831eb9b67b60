// The only user of oneTBB. An OpenMP team waits for every member at each barrier, which on shared cores is ruinous.
#include "core/parallel.hpp"

#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <exception>
#include <mutex>

#include "core/cores.hpp"
#include "core/stopwatch.hpp"
#include "core/surroundings.hpp"
#include "core/team.hpp"

namespace krein {
namespace {

/// Each calling thread has a team of its own; the workers behind them are the process's.
tbb::task_arena& team() {
  undo_openmp_binding();  // before oneTBB counts the cores
  thread_local tbb::task_arena arena;
  const int size = std::min(thread_count(), tbb::info::default_concurrency());
  if (!arena.is_active() || arena.max_concurrency() != size) {
    arena.terminate();
    arena.initialize(size);
  }
  return arena;
}

thread_local std::function<void()> current_chore;
thread_local double chore_seconds = 0;

/// Time on the calling thread, apart from its chores.
class WorkWatch {
 public:
  double seconds() const { return watch_.seconds() - (chore_seconds - chores_before_); }

 private:
  Stopwatch watch_;
  double chores_before_ = chore_seconds;
};

/// Of work in so many equal shares: the s for which s + (1 - s) / threads = 1 / shares.
double serial_part(int shares) {
  const int threads = thread_count();
  return shares >= threads ? 0 : static_cast<double>(threads - shares) / (shares * (threads - 1.0));
}

}  // namespace

Surroundings& surroundings() {
  thread_local Surroundings current;
  return current;
}

TeamTime& team_time() {
  thread_local TeamTime time;
  return time;
}

Chore::Chore(std::function<void()> chore) { current_chore = std::move(chore); }
Chore::~Chore() { current_chore = nullptr; }

void attend() {
  if (!current_chore) return;
  const Timed timed(chore_seconds);
  current_chore();
}

int thread_count() { return surroundings().threads; }
void set_thread_count(int threads) { surroundings().threads = threads; }

void run_shares(int shares, const std::function<void(int)>& work) {
  thread_local bool is_in_share = false;
  if (shares <= 0 || is_in_share) {
    for (int share = 0; share < shares; ++share) work(share);
    return;
  }
  std::mutex failing;
  std::exception_ptr failure;
  int failed_share = shares;
  std::atomic<double> worked = 0;
  const auto run = [&, callers = surroundings()](int share) {
    const Within within(callers);
    const WorkWatch watch;
    is_in_share = shares > 1;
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
    worked += watch.seconds();
  };
  const TeamTime before = team_time();
  const WorkWatch watch;
  shares == 1 ? run(0) : team().execute([&] { tbb::parallel_for(0, shares, run, tbb::static_partitioner()); });
  // One share may hand work to the team in turn, which has counted it already.
  TeamTime& time = team_time();
  const double own = worked - (time.elapsed - before.elapsed);
  time = {before.elapsed + watch.seconds(), time.work + own, time.serial + (serial_part(shares) * own)};
  if (failure) std::rethrow_exception(failure);
  attend();
}

}  // namespace krein
