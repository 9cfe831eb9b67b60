#include "comm/job.hpp"

#include <fmt/core.h>
#include <mpi.h>
#include <omp.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "comm/launcher.hpp"
#include "core/cores.hpp"
#include "core/stopwatch.hpp"

namespace krein {
namespace {

/// How long a failing rank listens for others that fail too.
constexpr double kFailureWindowSeconds = 2;

struct Failures {
  int count = 1;
  int lowest;
};

/// Tells every rank that this one failed, and hears who else did. `Comm` works on duplicates, so the world
/// communicator carries nothing else.
Failures exchange_failures(int rank, int ranks) {
  std::vector<MPI_Request> notices(ranks, MPI_REQUEST_NULL);
  for (int to = 0; to < ranks; ++to) {
    if (to != rank) MPI_Isend(nullptr, 0, MPI_BYTE, to, 0, MPI_COMM_WORLD, &notices[to]);
  }
  Failures failures{.lowest = rank};
  for (const Stopwatch watch; failures.count < ranks && watch.seconds() < kFailureWindowSeconds;) {
    int arrived = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &arrived, &status);
    if (arrived == 0) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      continue;
    }
    MPI_Recv(nullptr, 0, MPI_BYTE, status.MPI_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    failures = {failures.count + 1, std::min(failures.lowest, status.MPI_SOURCE)};
  }
  if (failures.count == ranks) MPI_Waitall(ranks, notices.data(), MPI_STATUSES_IGNORE);
  return failures;
}

}  // namespace

Job::Job() : launched_(launcher::started_a_rank()) {
  undo_openmp_binding();
  if (launcher::bound_unasked()) take_parents_cores();
  if (launched_) {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    comm_ = Comm(MPI_Comm_c2f(MPI_COMM_WORLD));
  }
}

Job::~Job() {
  comm_ = Comm();
  if (launched_) MPI_Finalize();
}

void Job::require_joined() const {
  if (comm_.is_alone()) launcher::require_single_copy();
}

void Job::report_failure(std::string_view message, int status) const {
  const Failures failures = comm_.is_alone() ? Failures{.lowest = 0} : exchange_failures(comm_.rank(), comm_.size());
  const bool speaks = failures.lowest == comm_.rank();
  if (speaks) std::fputs(fmt::format("krein: {}\n", message).c_str(), stderr);
  if (failures.count == comm_.size()) return;
  if (!speaks) std::this_thread::sleep_for(std::chrono::duration<double>(2 * kFailureWindowSeconds));
  MPI_Abort(MPI_COMM_WORLD, status);
}

int available_cores(const Comm& comm) {
  undo_openmp_binding();
  cpu_set_t mine;
  CPU_ZERO(&mine);
  sched_getaffinity(0, sizeof mine, &mine);
  const auto sharers = std::ranges::count_if(comm.host().all_gather(mine), [&](cpu_set_t theirs) {
    CPU_AND(&theirs, &theirs, &mine);
    return CPU_COUNT(&theirs) > 0;
  });
  if (std::getenv("OMP_NUM_THREADS") != nullptr) return omp_get_max_threads();
  return std::max(1, CPU_COUNT(&mine) / std::max(1, static_cast<int>(sharers)));
}

}  // namespace krein
